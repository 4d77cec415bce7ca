import { z } from "zod";
import { parseInput } from "@/lib/domain/errors";
import { limitSchema, type Page, positionCursorSchema, toPage } from "@/lib/domain/page";
import type { Actor } from "@/lib/domain/people";
import type { StepView } from "@/lib/domain/step";
import { findThread } from "../threads/find-thread";
import { readSteps } from "./read-steps";
import { stepViews } from "./step-views";

export const listStepsSchema = z.object({ limit: limitSchema, cursor: positionCursorSchema });

/** Oldest first, inherited steps included. */
export async function listSteps(
  actor: Actor,
  input: z.input<typeof listStepsSchema> & { threadId: string },
): Promise<Page<StepView>> {
  const thread = await findThread(actor, input.threadId);
  const { limit, cursor } = parseInput(listStepsSchema, input);
  const rows = await readSteps(thread, { where: { seq: { gt: cursor } }, order: "asc", take: limit + 1 });
  const { items, next } = toPage(rows, limit, (step) => step.seq);
  return { items: await stepViews(actor, items), next };
}
