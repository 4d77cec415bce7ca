import type { RunEnd } from "@/lib/agent/run/run-contract";
import { AWAITS_PERSON } from "@/lib/domain/action";
import { type Frontier, toPin } from "@/lib/domain/frontier";
import { oneLine } from "@/lib/domain/text";
import { type Transaction, transaction } from "@/lib/infra/database";
import { announceThread } from "@/lib/infra/events";
import type { Thread } from "@/lib/infra/generated/client";
import { enqueue } from "@/lib/infra/queue";
import { redact } from "@/lib/infra/redact";
import { requestOf } from "../ledger/action-row";
import { applyToThread, type Named } from "../ledger/ledger";
import { lockThread } from "../threads/find-thread";
import { closeOpenCalls } from "./record-steps";
import { endRun } from "./run-rows";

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
export function releaseThread(claimed: Thread, end: RunEnd): Promise<void> {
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
