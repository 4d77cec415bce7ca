import { db, transaction } from "@/lib/infra/database";
import { lockThread } from "../threads/find-thread";
import { abandonRunningActions } from "./abandon-running-actions";
import { moveAction } from "./move-action";

/**
 * What was approved when a backup was made has very likely run since, so a person must say before it runs
 * again. Gives the number of such actions.
 */
export async function doubtRestoredActions(): Promise<number> {
  const actions = await db().action.findMany({
    where: { status: { in: ["approved", "running", "paused"] }, repeatable: false },
    select: { id: true, threadId: true, status: true },
  });
  // A paused call is entered again only after a new answer, unless its thread was about to run.
  let count = 0;
  for (const { id, threadId, status } of actions) {
    await transaction(async (tx) => {
      const thread = await lockThread(tx, threadId);
      if (!thread || (status === "paused" && !thread.dueAt)) return;
      await moveAction(tx, id, "running", { startedAt: new Date() });
      await abandonRunningActions(
        tx,
        thread,
        "This was restored from a backup, and may have run after that was made.",
      );
      count += 1;
    });
  }
  return count;
}
