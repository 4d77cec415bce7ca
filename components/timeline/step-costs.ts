import { formatDuration } from "@/lib/domain/format-time";
import type { StepView } from "@/lib/domain/step";

const between = (from: string | null, to: string | null): string | null =>
  from && to && formatDuration(Date.parse(to) - Date.parse(from));

/** What a step cost, with time spent waiting for a person apart from time spent working. */
export function stepCosts(step: StepView): string[] {
  if (step.kind === "user") return [];
  const own = between(step.startedAt, step.finishedAt);
  if (step.kind === "model" || step.actions.length === 0) return own ? [own] : [];
  return step.actions.flatMap((action) => {
    const waited = between(action.createdAt, action.decidedAt);
    const ran = between(action.startedAt, action.finishedAt);
    return [waited && `waited ${waited}`, ran && `ran ${ran}`].filter((cost) => cost !== null);
  });
}
