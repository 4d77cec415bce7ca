import type { ReactNode } from "react";
import { readJson } from "@/lib/domain/form/read-json";
import { nestsDeeperThan } from "@/lib/domain/json";
import type { ToolResult, ToolStep } from "@/lib/domain/step";
import { LongText } from "./long-text";
import { ValueView } from "./value-view";

/** What the tool gave. After an edit the model reads a note before it, which repeats what the decision shows. */
export function CallResult({ step, result }: { step: ToolStep; result: ToolResult }): ReactNode {
  const outcome = step.actions.find(({ edited, askedBy }) => edited && !askedBy)?.outcome;
  const hasNote = outcome && !result.editedBy && result.text.endsWith(outcome);
  return <ResultView text={hasNote ? outcome : result.text} />;
}

/** A tool's result: laid out if it is JSON that reads back without loss, and otherwise as written. */
export function ResultView({ text }: { text: string }): ReactNode {
  const reading = text.length < 50_000 && /^\s*[[{]/.test(text) ? readJson(text) : undefined;
  if (reading && "value" in reading && !nestsDeeperThan(reading.value, 20)) {
    return <ValueView value={reading.value} dense />;
  }
  return <LongText text={text || "(no output)"} limit={1200} className="rounded-lg border px-3 py-2" />;
}
