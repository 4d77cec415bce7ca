import { agents } from "@/lib/agent/registry";
import type { RunEnd, RunRequest } from "@/lib/agent/run/run-contract";
import { AWAITS_PERSON } from "@/lib/domain/action";
import { type Frontier, toPin } from "@/lib/domain/frontier";
import { fromJsonText } from "@/lib/domain/json";
import type { UserBody } from "@/lib/domain/step";
import { oneLine } from "@/lib/domain/text";
import { db, type Transaction, transaction } from "@/lib/infra/database";
import { announceThread } from "@/lib/infra/events";
import { Prisma, type Thread } from "@/lib/infra/generated/client";
import { log } from "@/lib/infra/log";
import { metrics } from "@/lib/infra/metrics";
import { enqueue } from "@/lib/infra/queue";
import { redact } from "@/lib/infra/redact";
import { requestOf } from "../ledger/action-row";
import { applyToThread, type Named } from "../ledger/ledger";
import { lockThread } from "../threads/lock-thread";
import { readAttachments } from "../threads/messages";
import { ACTOR_FIELDS } from "../users/people";
import { Lease } from "./lease";
import { closeOpenCalls } from "./record-steps";
import { endRun } from "./run-rows";
import { createRunStore } from "./run-store";

export type Claim = { thread: Thread } & Pick<RunRequest, "requester" | "messages">;

const LOST = "The call started, but its worker was lost before the result was saved.";

/** Takes the thread, or with no id the one that has waited longest, if it has work and no run. */
export function claimThread(workerId: string, threadId?: string): Promise<Claim | null> {
  const choice = threadId
    ? Prisma.sql`${threadId}`
    : Prisma.sql`(SELECT id FROM threads WHERE "dueAt" IS NOT NULL AND "workerId" IS NULL
                  ORDER BY "dueAt" LIMIT 1 FOR NO KEY UPDATE SKIP LOCKED)`;
  return transaction(async (tx) => {
    const [thread] = await tx.$queryRaw<Thread[]>`
      WITH claimed AS (
        UPDATE threads SET epoch = epoch + 1, "workerId" = ${workerId}, "claimedAt" = now(), attempts = attempts + 1
        WHERE id = ${choice} AND "dueAt" IS NOT NULL AND "workerId" IS NULL RETURNING *
      ),
      lost AS (
        UPDATE runs SET "endedAt" = now(), ending = 'lost' WHERE "threadId" = (SELECT id FROM claimed) AND ending IS NULL
      ),
      begun AS (INSERT INTO runs ("threadId", epoch, "startedAt") SELECT id, epoch, "claimedAt" FROM claimed)
      SELECT * FROM claimed`;
    if (!thread) return null;
    const requester = await tx.user.findUniqueOrThrow({
      where: { id: thread.requesterId },
      select: ACTOR_FIELDS,
    });
    const undelivered = await tx.step.findMany({
      where: { threadId: thread.id, closedSeq: null, kind: "user" },
      select: { id: true, seq: true, body: true },
    });
    const messages: Claim["messages"] = [];
    for (const { id, body } of undelivered.sort((a, b) => a.seq - b.seq)) {
      const { text, attachments } = fromJsonText<UserBody>(body);
      messages.push({ stepId: id, text, attachments: attachments ? await readAttachments(tx, id) : [] });
    }
    if (thread.midTurn) await applyToThread(tx, thread.id, { type: "abandon", cause: LOST });
    return { thread, requester, messages };
  });
}

const ERROR_LENGTH = 2_000;

function isAwaited(end: RunEnd, action: Named): boolean {
  const names = [action.key, action.callKey, requestOf(action)?.interruptId];
  return end.type === "waiting" && end.on.some((name) => names.includes(name));
}

async function hasMoreToDo(tx: Transaction, thread: Thread, claimed: Thread, end: RunEnd): Promise<boolean> {
  if (end.type === "finished") return false;
  if (end.type === "yielded" || thread.wakes !== claimed.wakes) return true;
  if (end.type !== "waiting") return false;
  // The graph may wait on something that is already settled. No thread is left waiting on what nobody sees.
  const visible = await tx.action.findMany({
    where: { threadId: thread.id, status: { in: AWAITS_PERSON } },
    select: { key: true, callKey: true, request: true },
  });
  return !visible.some((action) => isAwaited(end, action));
}

/** Ends a run, and squares the thread's actions with what its graph really waits for. */
function releaseThread(claimed: Thread, end: RunEnd): Promise<void> {
  return transaction(async (tx) => {
    const thread = await lockThread(tx, claimed.id);
    if (thread?.epoch !== claimed.epoch) return;
    const again = await hasMoreToDo(tx, thread, claimed, end);
    const clock = thread.clock + 1;
    const closed =
      end.type === "finished" &&
      (await closeOpenCalls(tx, thread.id, clock, toPin(thread.frontier as Frontier)));
    await tx.thread.updateMany({
      where: { id: thread.id },
      data: {
        workerId: null,
        // Whatever the run left going in the background can no longer write.
        epoch: thread.epoch + 1,
        ...(!again && { dueAt: null }),
        ...(end.type === "finished" && { midTurn: false }),
        ...(closed && { clock }),
      },
    });
    await endRun(
      tx,
      thread.id,
      end.type,
      "error" in end ? oneLine(redact(end.error), ERROR_LENGTH) : undefined,
    );
    if (again) await enqueue(tx, "advance", { threadId: thread.id });
    await announceThread(tx, thread);
    if (!thread.hasActions) return;
    const unsaved = "The call started, but its run ended before the result was saved.";
    await applyToThread(tx, thread.id, { type: "abandon", cause: unsaved });
    if (end.type !== "finished" && end.type !== "waiting") return;
    const cause = "The agent no longer waits for this.";
    await applyToThread(tx, thread.id, { type: "cancel", cause }, (action) => isAwaited(end, action));
  });
}

/** A tool that kills its worker would otherwise kill every worker in turn, for ever. */
const MAX_ATTEMPTS = 10;

async function run({ thread, ...given }: Claim, abort: AbortController, drain: AbortSignal): Promise<RunEnd> {
  const agent = agents.get().get(thread.agent);
  if (!agent)
    return { type: "failed", error: `The config has no agent ${thread.agent}. Restore it, then retry.` };
  if (thread.attempts > MAX_ATTEMPTS) {
    const error = `The run was cut off ${MAX_ATTEMPTS} times at one step. A tool may be crashing the worker: see its log.`;
    return { type: "failed", error };
  }
  const { id: threadId, familyId, clock, midTurn } = thread;
  const store = createRunStore(new Lease(thread, abort));
  const frontier = thread.frontier as Frontier;
  return agent.run({ ...given, threadId, familyId, frontier, clock, midTurn, store, abort, drain });
}

/** Runs a claimed thread until it finishes, fails or waits, and then gives it up. */
export async function runThread(claim: Claim, abort: AbortController, drain: AbortSignal): Promise<void> {
  const { id: threadId, agent, dueAt, attempts } = claim.thread;
  if (dueAt && attempts === 1) metrics.queueDelay.observe(Math.max(0, Date.now() - dueAt.getTime()) / 1000);
  const stopTimer = metrics.runTime.startTimer({ agent });
  const end = await run(claim, abort, drain);
  log.info({ threadId, agent, end: end.type, seconds: stopTimer({ end: end.type }) }, "A run ended");
  await releaseThread(claim.thread, end);
}

/** A deleted thread has none. */
export async function currentEpochs(threadIds: string[]): Promise<Map<string, number>> {
  const threads = await db().thread.findMany({
    where: { id: { in: threadIds } },
    select: { id: true, epoch: true },
  });
  return new Map(threads.map(({ id, epoch }) => [id, epoch]));
}
