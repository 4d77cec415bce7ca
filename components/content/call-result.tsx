import type { ReactNode } from "react";
import type { ToolResult, ToolStep } from "@/lib/domain/step";
import { ResultView } from "./result-view";

/** What the tool gave. After an edit the model reads a note before it, which repeats what the decision shows. */
export function CallResult({ step, result }: { step: ToolStep; result: ToolResult }): ReactNode {
  const outcome = step.actions.find(({ edited, askedBy }) => edited && !askedBy)?.outcome;
  const hasNote = outcome && !result.editedBy && result.text.endsWith(outcome);
  return <ResultView text={hasNote ? outcome : result.text} />;
}
