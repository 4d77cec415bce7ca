import { z } from "zod";
import { type ActionView, RESOLUTIONS, whyForbidden } from "@/lib/domain/action";
import { AppError, parseInput } from "@/lib/domain/errors";
import { toJsonText } from "@/lib/domain/json";
import type { Actor } from "@/lib/domain/people";
import { db, transaction } from "@/lib/infra/database";
import { announce } from "@/lib/infra/events";
import { appendAudit } from "../audit/append-audit";
import { lockThread } from "../threads/find-thread";
import { wakeThread } from "../threads/wake-thread";
import { findAction, subjectOf } from "./action-rows";
import { toActionView, whyUnavailable } from "./action-views";
import { alreadySettled } from "./already-settled";
import { moveAction } from "./move-action";

export const resolveActionSchema = z.object({
  outcome: z.enum(RESOLUTIONS),
  /** The `startedAt` that the person saw. With it, a late duplicate cannot settle a later attempt. */
  startedAt: z.string().nullish(),
});

const FINDINGS = { succeeded: "it happened", failed: "it did not happen" };

/** A person says what became of a call whose outcome is unknown. */
export async function resolveAction(
  actor: Actor,
  input: z.input<typeof resolveActionSchema> & { actionId: string },
): Promise<ActionView> {
  const { id, threadId } = await findAction(db(), actor, input.actionId);
  const { outcome, startedAt } = parseInput(resolveActionSchema, input);
  await transaction(async (tx) => {
    const thread = await lockThread(tx, threadId);
    const row = await findAction(tx, actor, id);
    if (!thread) throw new AppError("not_found", "There is no such action.");
    const forbidden = whyForbidden(actor, subjectOf(row), outcome);
    if (forbidden) throw new AppError("forbidden", forbidden);
    if (row.status === "pending")
      throw new AppError("conflict", "This action has not run: it needs a decision.");
    if (row.status !== "unknown" || (startedAt && startedAt !== row.startedAt?.toISOString())) {
      throw alreadySettled(row);
    }
    const unavailable = whyUnavailable(actor, row, outcome);
    if (unavailable) throw new AppError("conflict", unavailable);

    await tx.decision.createMany({
      data: { actionId: id, userId: actor.id, type: outcome, revision: row.revision },
    });
    if (outcome === "retry") await moveAction(tx, id, "approved", { stored: null, outcome: null });
    else {
      const finding = toJsonText(`The result was lost. ${actor.name} says that ${FINDINGS[outcome]}.`);
      await moveAction(tx, id, outcome, { stored: null, outcome: finding, finishedAt: new Date() });
    }
    if (!thread.stoppedAt) await wakeThread(tx, thread);
    await announce(tx, "action", thread);
    await appendAudit(tx, {
      type: "action.resolved",
      actor,
      threadId,
      actionId: id,
      details: { tool: row.tool, summary: row.summary, ...(row.revision > 1 && { edited: true }), outcome },
    });
  });
  return toActionView(actor, await findAction(db(), actor, id));
}
