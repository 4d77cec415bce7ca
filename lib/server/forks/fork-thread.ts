import { z } from "zod";
import { copyCheckpoints } from "@/lib/agent/history/copy-checkpoints";
import { AppError, parseInput } from "@/lib/domain/errors";
import { type Frontier, toPin } from "@/lib/domain/frontier";
import { type Actor, requirePermission } from "@/lib/domain/people";
import { db, type Transaction, transaction } from "@/lib/infra/database";
import { announceThread } from "@/lib/infra/events";
import type { Step, Thread } from "@/lib/infra/generated/client";
import { newId } from "@/lib/infra/hash";
import { appendAudit } from "../audit/append-audit";
import { findStep } from "../steps/find-step";
import { type Ancestor, lineageOf } from "../steps/lineage";
import { addMessage, messageSchema } from "../threads/add-message";
import { readAttachments } from "../threads/attachments";
import { titleOf } from "../threads/create-thread";
import { findThread, lockThread } from "../threads/find-thread";
import { titleSchema } from "../threads/rename-thread";
import { requireRoomToRun } from "../threads/require-room-to-run";
import { wakeThread } from "../threads/wake-thread";
import { copyEditedStep, copyOpenSteps } from "./copy-steps";
import { editedWrite, stepBefore } from "./fork-point";
import { firstVersionOf } from "./list-versions";

export const forkThreadSchema = z
  .object({
    stepId: z.string(),
    /** Go on with this message. */
    message: messageSchema.optional(),
    /** Put this text in place of the step's message, reply or result. */
    edit: messageSchema.optional(),
    /** Do the step again: send the message, ask the model, or make the call and ask for its approval. */
    redo: z.boolean().optional(),
    title: titleSchema.optional(),
  })
  .refine(
    ({ message, edit, redo }) => [message, edit, redo].filter(Boolean).length < 2,
    "Give only one of message, edit and redo",
  );

type Start = { source: Thread; tick: number; frontier: Frontier };

/** Where the source stood just after the step, or stands now if the step has not ended. */
async function lockStart(tx: Transaction, { threadId, id }: Step): Promise<Start> {
  const source = await lockThread(tx, threadId);
  const step = await tx.step.findUnique({ where: { threadId_id: { threadId, id } } });
  if (!source || !step || (source.deletedAt && !step.pin))
    throw new AppError("not_found", "There is no such step.");
  return {
    source,
    tick: step.closedSeq ?? source.clock,
    frontier: toPin((step.pin ?? source.frontier) as Frontier),
  };
}

async function defaultTitle(familyId: string, title: string): Promise<string> {
  // The number leads, since a narrow list cuts a title's end off.
  return `Fork ${await db().thread.count({ where: { familyId } })}: ${title.replace(/^Fork \d+: /, "")}`;
}

/** Makes a thread of the actor's own that goes on from a step. It inherits no action, so it asks afresh. */
export async function forkThread(
  actor: Actor,
  input: z.input<typeof forkThreadSchema> & { threadId: string },
): Promise<{ id: string }> {
  requirePermission(actor, "chat");
  const parent = await findThread(actor, input.threadId);
  const { stepId, edit, redo = false, ...given } = parseInput(forkThreadSchema, input);
  const step = await findStep(parent, stepId);
  if (given.message !== undefined && step.parentId !== null) {
    throw new AppError(
      "invalid",
      "A subagent takes no messages. Fork without one, or from a step outside it.",
    );
  }
  const id = newId();
  const isReplaced = redo || edit !== undefined;
  const isResent = isReplaced && step.kind === "user";
  const message = isResent ? (edit ?? (JSON.parse(step.body).text as string)) : given.message;
  const rewrite = edit !== undefined && !isResent ? await editedWrite(parent, step, edit, id) : undefined;
  const from = redo || isResent ? await stepBefore(parent, step) : step;
  const versionOf = isReplaced ? await firstVersionOf(step) : null;
  const opening = !from && message !== undefined ? titleOf(message) : parent.title;
  const title = given.title ?? (await defaultTitle(parent.familyId, opening));

  await transaction(async (tx) => {
    // With a message, `addMessage` checks it.
    if (message === undefined) await requireRoomToRun(tx, actor);
    const start = from && (await lockStart(tx, from));
    const { tick = 0, frontier = {} } = start ?? {};
    const lineage: Ancestor[] = start
      ? [...lineageOf(start.source), { threadId: start.source.id, upTo: rewrite ? tick - 1 : tick }]
      : [];
    const fork = await tx.thread.create({
      data: {
        ...{ id, title, lineage, frontier, versionOf, clock: tick, midTurn: "" in frontier },
        ...{ agent: parent.agent, familyId: parent.familyId, parentId: parent.id, forkStepId: stepId },
        ...{ ownerId: actor.id, requesterId: actor.id },
      },
    });
    if (start) {
      const copy = { from: start.source.id, to: id, tick };
      for (const { sql, values } of rewrite ?? []) await tx.$executeRawUnsafe(sql, ...values);
      await copyCheckpoints(tx, copy.from, id, frontier);
      await copyOpenSteps(tx, copy, isResent ? stepId : "");
      if (rewrite && edit !== undefined) await copyEditedStep(tx, copy, step, edit, actor);
    }
    if (message === undefined) await wakeThread(tx, fork);
    else await addMessage(tx, actor, fork, message, isResent ? await readAttachments(tx, stepId) : []);
    await announceThread(tx, fork);
    await announceThread(tx, parent);
    const details = { title, parentId: parent.id, stepId, redo, edit: edit ?? null };
    await appendAudit(tx, { type: "thread.forked", actor, threadId: id, details });
  });
  return { id };
}
