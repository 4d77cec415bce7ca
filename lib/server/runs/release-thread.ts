import type { RunEnd } from "@/lib/agent/run/run-contract";
import { AWAITS_PERSON } from "@/lib/domain/action";
import { type Frontier, toPin } from "@/lib/domain/frontier";
import { oneLine } from "@/lib/domain/text";
import { type Transaction, transaction } from "@/lib/infra/database";
import { announce } from "@/lib/infra/events";
import type { Thread } from "@/lib/infra/generated/client";
import { enqueue } from "@/lib/infra/queue";
import { redact } from "@/lib/infra/redact";
import { abandonRunningActions } from "../actions/abandon-running-actions";
import { cancelActions } from "../actions/cancel-actions";
import { lockThread } from "../threads/find-thread";
import { closeOpenCalls } from "./record-steps";

const ERROR_LENGTH = 2_000;

async function hasMoreToDo(tx: Transaction, thread: Thread, claimed: Thread, end: RunEnd): Promise<boolean> {
  if (end.type === "finished") return false;
  if (end.type === "yielded" || thread.wakes !== claimed.wakes) return true;
  if (end.type === "failed") return false;
  // The graph may wait on something that is already settled. No thread is left waiting on what nobody sees.
  const visible = await tx.action.count({
    where: { threadId: thread.id, key: { in: end.on }, status: { in: AWAITS_PERSON } },
  });
  return visible === 0;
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
        ...(!again && {
          dueAt: null,
          error: end.type === "failed" ? oneLine(redact(end.error), ERROR_LENGTH) : null,
        }),
        ...(end.type === "finished" && { midTurn: false }),
        ...(closed && { clock }),
      },
    });
    if (again) await enqueue(tx, "advance", { threadId: thread.id });
    await announce(tx, "thread", thread);
    if (!thread.hasActions) return;
    await abandonRunningActions(
      tx,
      thread,
      "The call started, but its run ended before the result was saved.",
    );
    if (end.type === "finished" || end.type === "waiting") {
      const spare = end.type === "waiting" ? end.on : [];
      await cancelActions(tx, thread, { cause: "The agent no longer waits for this.", spare });
    }
  });
}
