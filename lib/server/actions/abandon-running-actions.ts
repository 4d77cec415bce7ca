import { toJsonText } from "@/lib/domain/json";
import type { Transaction } from "@/lib/infra/database";
import { announce } from "@/lib/infra/events";
import type { Thread } from "@/lib/infra/generated/client";
import { appendAudit } from "../audit/append-audit";
import { moveAction } from "./move-action";

/**
 * For a locked thread whose run has ended: nobody will report on what is still marked as running. A call
 * that can safely be repeated is paused, and any other is left to a person.
 */
export async function abandonRunningActions(tx: Transaction, thread: Thread, cause: string): Promise<void> {
  const running = await tx.action.findMany({
    where: { threadId: thread.id, status: "running" },
    select: { id: true, repeatable: true, tool: true, summary: true, revision: true },
  });
  for (const { id, repeatable, tool, summary, revision } of running) {
    const status = repeatable ? "paused" : "unknown";
    await moveAction(tx, id, status, { stored: null, outcome: repeatable ? null : toJsonText(cause) });
    await appendAudit(tx, {
      type: `action.${status}`,
      threadId: thread.id,
      actionId: id,
      details: { tool, summary, ...(revision > 1 && { edited: true }), cause },
    });
  }
  if (running.length > 0) await announce(tx, "action", thread);
}
