import { AppError } from "@/lib/domain/errors";
import type { Actor } from "@/lib/domain/people";
import { transaction } from "@/lib/infra/database";
import { announceThread } from "@/lib/infra/events";
import { appendAudit } from "../audit/append-audit";
import { hasFailed } from "../runs/run-rows";
import { lockThreadToSteer } from "./find-thread";
import { requireRoomToRun } from "./require-room-to-run";
import { wakeThread } from "./wake-thread";

/** Goes on from where the run failed or was stopped. Nothing is asked again and no effect is repeated. */
export async function retryThread(actor: Actor, input: { threadId: string }): Promise<void> {
  await transaction(async (tx) => {
    const thread = await lockThreadToSteer(tx, actor, input.threadId);
    if (!thread.stoppedAt && !(await hasFailed(tx, thread.id))) {
      throw new AppError("conflict", "Only a run that failed or was stopped can be retried.");
    }
    await requireRoomToRun(tx, actor);
    await wakeThread(tx, thread, { stoppedAt: null, activeAt: new Date() });
    await announceThread(tx, thread);
    await appendAudit(tx, { type: "thread.retried", actor, threadId: thread.id });
  });
}
