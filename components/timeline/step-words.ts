import { callGist } from "@/lib/domain/call-gist";
import { formatDuration } from "@/lib/domain/format-time";
import type { StepView } from "@/lib/domain/step";
import { oneLine, plural } from "@/lib/domain/text";
import type { Spent } from "@/lib/domain/turns";

const LINE = 160;

export function stepTitle(step: StepView): string {
  if (step.kind === "user") return `${step.author.name} wrote`;
  if (step.kind === "model") return step.parentId === null ? "The model's reply" : "The subagent's reply";
  return step.tool === "task" ? `Subagent ${String(step.args.subagent_type)}` : `Call of ${step.tool}`;
}

/** One line that says what the step was. `calls` are the tools that a reply called. */
export function stepLine(step: StepView, calls: string[] = []): string {
  if (step.kind === "tool") return oneLine(step.actions[0]?.summary ?? callGist(step.tool, step.args), LINE);
  const proposal = calls.length > 0 ? `Proposed ${[...new Set(calls)].join(", ")}` : "No text";
  return oneLine(step.text, LINE) || proposal;
}

/** Time in the model, in tools and waiting for a person, each apart. */
export function spentWords({ modelMs, toolMs, waitingMs, tokens }: Spent): string {
  const parts = [
    modelMs > 0 && `model ${formatDuration(modelMs)}`,
    toolMs > 0 && `tools ${formatDuration(toolMs)}`,
    waitingMs > 0 && `waited ${formatDuration(waitingMs)}`,
    tokens > 0 && plural(tokens, "token"),
  ];
  return parts.filter(Boolean).join(" · ");
}
