import { db, transaction } from "@/lib/infra/database";
import { announce } from "@/lib/infra/events";
import { appendAudit } from "../audit/append-audit";
import { lockThread } from "../threads/find-thread";
import { wakeThread } from "../threads/wake-thread";
import { moveAction } from "./move-action";

type Overdue = { id: string; threadId: string; tool: string; summary: string };

/** Tells the agents. An overdue action refuses decisions whether or not this has run yet. */
export async function expireActions(): Promise<void> {
  const overdue = await db().$queryRaw<Overdue[]>`
    SELECT id, "threadId", tool, summary FROM actions
    WHERE status = 'pending' AND "expiresAt" <= now() ORDER BY "expiresAt" LIMIT 200`;
  for (const { id, threadId, tool, summary } of overdue) {
    await transaction(async (tx) => {
      const thread = await lockThread(tx, threadId);
      if (!thread || !(await moveAction(tx, id, "expired"))) return;
      await wakeThread(tx, thread);
      await announce(tx, "action", thread);
      await appendAudit(tx, { type: "action.expired", threadId, actionId: id, details: { tool, summary } });
    });
  }
}
