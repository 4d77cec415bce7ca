import type { ReactNode } from "react";
import { CodeBlock } from "@/components/content/code-block";
import { MAX_CHARACTERS } from "@/components/content/is-cheap-to-parse";
import { Markdown } from "@/components/content/markdown";
import { readJson } from "@/lib/domain/form/read-json";
import { nestsDeeperThan } from "@/lib/domain/json";

/** LangChain puts these words before a structured response that the model gave as a tool call. */
const STRUCTURED = /^(?:Returning structured response: )?(\{.*\})$/s;

/** A finished reply: Markdown, or structured output as JSON. */
export function ReplyText({ text }: { text: string }): ReactNode {
  const json = text.length <= MAX_CHARACTERS ? STRUCTURED.exec(text)?.[1] : undefined;
  const reading = json === undefined ? undefined : readJson(json);
  if (!reading || !("value" in reading) || nestsDeeperThan(reading.value, 20))
    return <Markdown text={text} />;
  return <CodeBlock language="json" code={JSON.stringify(reading.value, null, 2)} />;
}
