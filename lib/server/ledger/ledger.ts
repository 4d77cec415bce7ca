import { type ActionStatus, type ActionView, mayFollow } from "@/lib/domain/action";
import { warningTime } from "@/lib/domain/alert";
import type { RequestPlace } from "@/lib/domain/approval-request";
import { AppError } from "@/lib/domain/errors";
import { type JsonObject, jsonEqual, toJsonText } from "@/lib/domain/json";
import type { FileSnapshot } from "@/lib/domain/review";
import type { Rewrite } from "@/lib/domain/step";
import { storable } from "@/lib/domain/text";
import { databaseNow, type Transaction } from "@/lib/infra/database";
import { publish } from "@/lib/infra/events";
import type { Action, Thread } from "@/lib/infra/generated/client";
import { newId, sha256 } from "@/lib/infra/hash";
import { enqueue } from "@/lib/infra/queue";
import { appendAudit } from "../audit/append-audit";
import { queueDeliveries } from "../notifications/deliveries";
import { wakeThread } from "../threads/lock-thread";
import {
  ACTION_ROW,
  type ActionRow,
  type Circumstances,
  currentRevision,
  type Draft,
  termsOf,
} from "./action-row";
import type { Change, Command, Commands, Transition } from "./commands";
import { abandon, CANCELLABLE, cancel, claim, expire, report } from "./running";
import { decide, resolve, revise } from "./signing";

// The only module that writes an action. Each change commits with its audit entry, its notice and its jobs.

export type Proposal = Draft &
  Pick<ActionView, "kind" | "agent" | "subagentPath" | "tool" | "stepId" | "batchId" | "schema"> &
  Pick<Action, "threadId" | "familyId" | "key" | "callKey" | "requesterId" | "ownerId" | "askerIds"> & {
    request?: RequestPlace;
    rewrites: Rewrite[];
    schemaHash: string | null;
    files: FileSnapshot | null;
    repeatable: boolean;
  };

type Waiter = Pick<Thread, "dueAt" | "stoppedAt">;

const FINISHED: ActionStatus[] = ["succeeded", "failed", "cancelled"];

const TRANSITIONS: { [Type in keyof Commands]: Transition<Type> } = {
  decide,
  resolve,
  revise,
  claim,
  report,
  abandon,
  cancel,
  expire,
};

function transition<Type extends keyof Commands>(
  row: ActionRow,
  command: { type: Type } & Commands[Type],
  circumstances: Circumstances,
): Change | undefined {
  return TRANSITIONS[command.type](row, command, circumstances);
}

/** What every entry says of the action as it stands afterwards, so that the trail alone gives its state. */
function standingOf(row: ActionRow): JsonObject {
  const { tool, summary, status, revision, attempt, edited } = row;
  const summaryOutdated = !currentRevision(row).judged;
  return {
    tool,
    summary,
    status,
    revision,
    attempt,
    ...(edited && { edited }),
    ...(summaryOutdated && { summaryOutdated }),
  };
}

/** Safe to repeat. */
export async function setTimers(
  tx: Transaction,
  { id: actionId, createdAt, expiresAt }: Pick<Action, "id" | "createdAt" | "expiresAt">,
): Promise<void> {
  if (!expiresAt) return;
  await enqueue(tx, "expire", { actionId }, { key: actionId, runAt: expiresAt });
  await enqueue(tx, "warn", { actionId }, { key: actionId, runAt: warningTime(createdAt, expiresAt) });
}

/** Webhooks hear when an action comes to wait for people, and when an edit makes it wait for others. */
function comesToWait(before: ActionRow | undefined, after: ActionRow): boolean {
  if (before?.status !== after.status) return true;
  const [old, terms] = [termsOf(before), termsOf(after)];
  return old.approvals !== terms.approvals || !jsonEqual(old.reviewers, terms.reviewers);
}

async function tell(
  tx: Transaction,
  before: ActionRow | undefined,
  after: ActionRow,
  entry: Change["entry"],
  at: Date,
): Promise<void> {
  const { id: actionId, threadId, ownerId, status } = after;
  if (after.expiresAt?.getTime() !== before?.expiresAt?.getTime()) await setTimers(tx, after);
  const event = { type: "action", threadId, actionId } as const;
  await publish(tx, { type: "live", event, audience: { ownerId, hasActions: true } });
  await appendAudit(tx, {
    ...entry,
    at,
    threadId,
    actionId,
    details: { ...standingOf(after), ...entry.details },
  });
  // After the entry, since everything locks the trail before a webhook.
  if ((status === "pending" || status === "unknown") && comesToWait(before, after))
    await queueDeliveries(tx, `action.${status}`, actionId);
}

/** Makes the action, unless its key has one already. The caller holds the lock of its thread, if it has one. */
export async function propose(tx: Transaction, proposal: Proposal): Promise<ActionRow> {
  const { args, input, terms, expiresInMs, schema, files, rewrites, ...fields } = proposal;
  const { threadId, agent, key, kind, subagentPath, requesterId, askerIds, summary, request } = fields;
  const existing = await tx.action.findFirst({ ...ACTION_ROW, where: { threadId, agent, key } });
  if (existing) return existing;

  const now = await databaseNow(tx);
  const expiresAt = expiresInMs === null ? null : new Date(now.getTime() + expiresInMs);
  const filesText = files && toJsonText(files);
  const revision = { number: 1, args: toJsonText(args), input: input && toJsonText(input), summary, terms };
  const row = await tx.action.create({
    ...ACTION_ROW,
    data: {
      ...fields,
      id: newId(),
      tool: storable(fields.tool),
      status: terms.approvals === 0 ? "approved" : "pending",
      decidedAt: terms.approvals === 0 ? now : null,
      createdAt: now,
      expiresAt,
      schema: schema && toJsonText(schema),
      files: filesText,
      rewrites: toJsonText(rewrites),
      revisions: { createMany: { data: { ...revision, createdAt: now } } },
    },
  });
  const details: JsonObject = {
    kind,
    agent,
    subagentPath,
    args,
    requesterId,
    askerIds,
    terms,
    expiresAt: expiresAt?.toISOString() ?? null,
    ...(request && { askedBy: request.askedBy }),
    ...(rewrites.length > 0 && { rewrites }),
    ...(filesText && { filesHash: sha256(filesText) }),
  };
  await tell(tx, undefined, row, { type: "action.proposed", details }, now);
  return row;
}

/** Locks the thread before the action, which is the order that runs take, and then reads the clock. */
async function lock(tx: Transaction, id: string): Promise<Waiter & { now: Date }> {
  const [locked] = await tx.$queryRaw<(Waiter & { now: Date })[]>`
    SELECT *, clock_timestamp() AS now FROM (
      SELECT t.* FROM actions a LEFT JOIN LATERAL (
        SELECT "dueAt", "stoppedAt" FROM threads WHERE id = a."threadId" FOR NO KEY UPDATE
      ) t ON true WHERE a.id = ${id} FOR NO KEY UPDATE OF a
    ) locked`;
  if (!locked) throw new AppError("not_found", "There is no such action.");
  return locked;
}

async function write(tx: Transaction, row: ActionRow, change: Change, now: Date): Promise<ActionRow> {
  const { id: actionId } = row;
  const { status = row.status } = change.set;
  if (status !== row.status && !mayFollow(row.status, status))
    throw new Error(`An action cannot go from ${row.status} to ${status}`);
  const revision = change.revision && { ...change.revision, actionId };
  const attempt = change.attempt && { ...change.attempt, actionId };
  const { actor } = change.entry;
  const decision = change.decision &&
    actor && { ...change.decision, actionId, userId: actor.id, createdAt: now };
  const isNewAttempt = attempt && attempt.number > row.attempt;
  const data = {
    ...change.set,
    ...(revision && { revision: revision.number, summary: revision.summary }),
    ...(isNewAttempt && { attempt: attempt.number, startedAt: attempt.startedAt }),
    decidedAt: status === "pending" ? null : (row.decidedAt ?? now),
    finishedAt: FINISHED.includes(status) ? (row.finishedAt ?? now) : null,
  };
  await tx.action.updateMany({ where: { id: actionId }, data });
  if (revision) await tx.revision.createMany({ data: { ...revision, terms: revision.terms ?? {} } });
  if (decision) await tx.decision.createMany({ data: decision });
  if (isNewAttempt) await tx.attempt.createMany({ data: attempt });
  else if (attempt)
    await tx.attempt.updateMany({ where: { actionId, number: attempt.number }, data: attempt });
  return {
    ...row,
    ...data,
    revisions: revision ? [...row.revisions, revision] : row.revisions,
    decisions: decision
      ? [...row.decisions, { ...decision, user: { id: actor.id, name: actor.name } }]
      : row.decisions,
    attempts: attempt ? row.attempts.toSpliced(attempt.number - 1, 1, attempt) : row.attempts,
  };
}

/** Carries out a command, and gives the action as it then stands. */
export async function apply(tx: Transaction, actionId: string, command: Command): Promise<ActionRow> {
  const { now, dueAt, stoppedAt } = await lock(tx, actionId);
  const before = await tx.action.findUniqueOrThrow({ ...ACTION_ROW, where: { id: actionId } });
  const change = transition(before, command, { now, stopped: stoppedAt !== null });
  if (!change) return before;
  const after = await write(tx, before, change, now);
  const { threadId, threadDeleted } = after;
  if (change.wakes && threadId && !threadDeleted && !stoppedAt) await wakeThread(tx, { id: threadId, dueAt });
  await tell(tx, before, after, change.entry, now);
  return after;
}

export type Named = Pick<Action, "key" | "callKey" | "request">;

/** Abandons what is running, or cancels what has yet to run or to finish, in a locked thread. */
export async function applyToThread(
  tx: Transaction,
  threadId: string,
  command: Extract<Command, { type: "abandon" | "cancel" }>,
  isSpared: (action: Named) => boolean = () => false,
): Promise<void> {
  const open = await tx.action.findMany({
    where: { threadId, status: { in: command.type === "cancel" ? CANCELLABLE : ["running"] } },
    select: { id: true, key: true, callKey: true, request: true },
    orderBy: { position: "asc" },
  });
  for (const action of open) if (!isSpared(action)) await apply(tx, action.id, command);
}

/** Parts the settled actions of a deleted thread from it. The deletion's own entry is the record of this. */
export async function forgetThread(tx: Transaction, threadId: string): Promise<void> {
  await tx.action.updateMany({ where: { threadId }, data: { threadDeleted: true, stored: null } });
}
