import type { Actor } from "@/lib/domain/people";
import { transaction } from "@/lib/infra/database";
import { announceThread, publish } from "@/lib/infra/events";
import { appendAudit } from "../audit/append-audit";
import { applyToThread } from "../ledger/ledger";
import { endRun } from "../runs/run-rows";
import { lockThreadToSteer } from "./find-thread";

/** Ends the run and cancels what it waits for. Only a message or a retry starts the thread again. */
export async function stopThread(actor: Actor, input: { threadId: string }): Promise<void> {
  await transaction(async (tx) => {
    const thread = await lockThreadToSteer(tx, actor, input.threadId);
    if (thread.stoppedAt || !(thread.dueAt || thread.midTurn)) return;
    const epoch = thread.epoch + 1;
    await tx.thread.updateMany({
      where: { id: thread.id },
      data: { epoch, stoppedAt: new Date(), dueAt: null, workerId: null },
    });
    await endRun(tx, thread.id, "stopped");
    await publish(tx, { type: "fenced", threadId: thread.id, epoch });
    await announceThread(tx, thread);
    await appendAudit(tx, { type: "thread.stopped", actor, threadId: thread.id });
    const cause = `${actor.name} stopped the run while this call was running.`;
    await applyToThread(tx, thread.id, { type: "abandon", cause });
    await applyToThread(tx, thread.id, { type: "cancel", actor, cause: `${actor.name} stopped the run.` });
  });
}
