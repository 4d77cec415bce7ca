import { z } from "zod";
import { copyCheckpoints } from "@/lib/agent/history/copy-checkpoints";
import { AppError, parseInput } from "@/lib/domain/errors";
import { type Frontier, toPin } from "@/lib/domain/frontier";
import { type Actor, requirePermission } from "@/lib/domain/people";
import { type Transaction, transaction } from "@/lib/infra/database";
import { announce } from "@/lib/infra/events";
import { newId } from "@/lib/infra/hash";
import { appendAudit } from "../audit/append-audit";
import { findStep } from "../steps/find-step";
import { lineageOf } from "../steps/lineage";
import { addMessage, messageSchema } from "./add-message";
import { findThread, lockThread } from "./find-thread";
import { wakeThread } from "./wake-thread";

export const forkThreadSchema = z.object({ stepId: z.string(), message: messageSchema.optional() });

/** Steps that were under way at the fork get their own ending in it. */
async function copyOpenSteps(tx: Transaction, from: string, to: string, upTo: number): Promise<void> {
  await tx.$executeRaw`
    INSERT INTO steps ("threadId", id, kind, "parentId", seq, body, "createdAt")
    SELECT ${to}, id, kind, "parentId", seq, body, "createdAt" FROM steps
    WHERE "threadId" = ${from} AND seq <= ${upTo} AND ("closedSeq" IS NULL OR "closedSeq" > ${upTo})`;
}

/**
 * Makes a thread of the actor's own that goes on from just after the step, or from where the source stands
 * if the step has not ended. It inherits no action, so it asks afresh.
 */
export async function forkThread(
  actor: Actor,
  input: z.input<typeof forkThreadSchema> & { threadId: string },
): Promise<{ id: string }> {
  requirePermission(actor, "chat");
  const parent = await findThread(actor, input.threadId);
  const { stepId, message } = parseInput(forkThreadSchema, input);
  const found = await findStep(parent, stepId);
  if (message !== undefined && found.parentId !== null) {
    throw new AppError(
      "invalid",
      "A subagent takes no messages. Fork without one, or from a step outside it.",
    );
  }
  const id = newId();
  await transaction(async (tx) => {
    const source = await lockThread(tx, found.threadId);
    const step = await tx.step.findUnique({
      where: { threadId_id: { threadId: found.threadId, id: stepId } },
    });
    if (!source || !step) throw new AppError("not_found", "There is no such step.");
    const upTo = step.closedSeq ?? source.clock;
    const frontier = toPin((step.pin ?? source.frontier) as Frontier);
    const fork = await tx.thread.create({
      data: {
        id,
        agent: parent.agent,
        title: parent.title,
        familyId: parent.familyId,
        ownerId: actor.id,
        requesterId: actor.id,
        parentId: parent.id,
        forkStepId: step.id,
        lineage: [...lineageOf(source), { threadId: source.id, upTo }],
        clock: upTo,
        frontier,
        midTurn: "" in frontier,
      },
    });
    await copyCheckpoints(tx, source.id, id, frontier);
    await copyOpenSteps(tx, source.id, id, upTo);
    if (message === undefined) await wakeThread(tx, fork);
    else await addMessage(tx, actor, fork, message);
    await announce(tx, "thread", fork);
    await announce(tx, "thread", parent);
    await appendAudit(tx, {
      type: "thread.forked",
      actor,
      threadId: id,
      details: { parentId: parent.id, stepId },
    });
  });
  return { id };
}
