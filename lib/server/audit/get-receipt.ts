import type { Receipt } from "@/lib/domain/audit";
import { AppError } from "@/lib/domain/errors";
import { isId } from "@/lib/domain/id";
import { type Actor, can } from "@/lib/domain/people";
import { db } from "@/lib/infra/database";
import { findAction } from "../actions/action-rows";
import { follows } from "./chain-check";
import { columnsAgree, toEntryView } from "./read-entries";

/** Made from the trail alone, so for those who may read the trail it outlives the thread. */
export async function getReceipt(actor: Actor, { actionId }: { actionId: string }): Promise<Receipt> {
  if (!can(actor, "readAudit")) await findAction(db(), actor, actionId);
  const rows = isId(actionId)
    ? await db().auditEntry.findMany({ where: { actionId }, orderBy: { seq: "asc" } })
    : [];
  const entries = rows.map(toEntryView);
  const [first] = entries;
  if (!first) throw new AppError("not_found", "There is no such action.");
  const [before, requester, live] = await Promise.all([
    db().auditEntry.findMany({
      where: { seq: { in: rows.map(({ seq }) => seq - 1) } },
      select: { seq: true, hash: true },
    }),
    db().user.findUnique({
      where: { id: String(first.details.requesterId) },
      select: { id: true, name: true },
    }),
    db().action.count({ where: { id: actionId, thread: { deletedAt: null } } }),
  ]);
  const hashAt = new Map(before.map(({ seq, hash }) => [seq, hash]));
  const altered = rows.filter((row) => !columnsAgree(row) || !follows(hashAt.get(row.seq - 1) ?? "", row));
  return {
    actionId,
    threadId: first.threadId,
    threadDeleted: live === 0,
    requester,
    entries,
    altered: altered.map(({ seq }) => seq),
  };
}
