import { statusesBefore } from "@/lib/domain/action";
import { toJsonText } from "@/lib/domain/json";
import type { Actor } from "@/lib/domain/people";
import type { Transaction } from "@/lib/infra/database";
import { announce } from "@/lib/infra/events";
import type { Thread } from "@/lib/infra/generated/client";
import { appendAudit } from "../audit/append-audit";
import { moveAction } from "./move-action";

/** Cancels a locked thread's actions that have yet to run or to finish, apart from those with a spared key. */
export async function cancelActions(
  tx: Transaction,
  thread: Thread,
  { actor, cause, spare = [] }: { actor?: Actor; cause: string; spare?: string[] },
): Promise<void> {
  const open = await tx.action.findMany({
    where: { threadId: thread.id, status: { in: statusesBefore("cancelled") }, key: { notIn: spare } },
    select: { id: true, key: true, kind: true, tool: true, summary: true, decidedAt: true },
    orderBy: { position: "asc" },
  });
  for (const { id, key, kind, tool, summary, decidedAt } of open) {
    await moveAction(tx, id, "cancelled", {
      outcome: toJsonText(cause),
      decidedAt: decidedAt ?? new Date(),
      finishedAt: new Date(),
      // A question gives up its key, so that a tool that asks it again gets a new one.
      key: kind === "question" ? `${key}:${id}` : key,
    });
    await appendAudit(tx, {
      type: "action.cancelled",
      actor,
      threadId: thread.id,
      actionId: id,
      details: { tool, summary, cause },
    });
  }
  if (open.length > 0) await announce(tx, "action", thread);
}
