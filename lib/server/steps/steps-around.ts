import type { Page } from "@/lib/domain/page";
import type { Actor } from "@/lib/domain/people";
import type { StepView } from "@/lib/domain/step";
import { findThread } from "../threads/find-thread";
import { findStep } from "./find-step";
import { latestSteps } from "./latest-steps";

const TICKS_AFTER = 40;

/** A page, as `latestSteps` gives it, that holds the step and some on either side. */
export async function stepsAround(
  actor: Actor,
  input: { threadId: string; stepId: string },
): Promise<Page<StepView>> {
  const { seq } = await findStep(await findThread(actor, input.threadId), input.stepId);
  return latestSteps(actor, { threadId: input.threadId, before: seq + TICKS_AFTER, limit: 2 * TICKS_AFTER });
}
