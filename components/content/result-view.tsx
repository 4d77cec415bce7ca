import type { ReactNode } from "react";
import { readJson } from "@/lib/domain/form/read-json";
import { nestsDeeperThan } from "@/lib/domain/json";
import { LongText } from "./long-text";
import { ValueView } from "./value-view";

/** A tool's result: laid out if it is JSON that reads back without loss, and otherwise as written. */
export function ResultView({ text }: { text: string }): ReactNode {
  const reading = text.length < 50_000 && /^\s*[[{]/.test(text) ? readJson(text) : undefined;
  if (reading && "value" in reading && !nestsDeeperThan(reading.value, 20)) {
    return <ValueView value={reading.value} dense />;
  }
  return <LongText text={text || "(no output)"} limit={1200} className="rounded-lg border px-3 py-2" />;
}
