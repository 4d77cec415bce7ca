import { z } from "zod";
import { parseInput } from "@/lib/domain/errors";
import { limitSchema, type Page, positionCursorSchema, toPage } from "@/lib/domain/page";
import type { Actor } from "@/lib/domain/people";
import type { StepView } from "@/lib/domain/step";
import { findThread } from "../threads/find-thread";
import { readSteps } from "./read-steps";
import { stepViews } from "./step-views";

export const latestStepsSchema = z.object({ limit: limitSchema, before: positionCursorSchema });

/** The newest page, with its items oldest first. Its `next` is the `before` of the page before it. */
export async function latestSteps(
  actor: Actor,
  input: z.input<typeof latestStepsSchema> & { threadId: string },
): Promise<Page<StepView>> {
  const thread = await findThread(actor, input.threadId);
  const { limit, before } = parseInput(latestStepsSchema, input);
  const rows = await readSteps(thread, { where: { seq: { lt: before } }, order: "desc", take: limit + 1 });
  const { items, next } = toPage(rows, limit, (step) => step.seq);
  return { items: await stepViews(actor, items.reverse()), next };
}
