import { type AlertEvent, isExpiring, LONGEST_WARNING_MS } from "@/lib/domain/alert";
import { db } from "@/lib/infra/database";
import type { Webhook } from "@/lib/infra/generated/client";
import { newId } from "@/lib/infra/hash";
import { ANNOUNCED, alertBody } from "./webhook-body";
import { openTarget } from "./webhook-target";

const BATCH = 1_000;

type Occasion = { key: string; event: AlertEvent; actionId: string };

/** A call that its rule let through has a proposal too, but never waited. */
function recorded(after: number, upTo: number): Promise<Occasion[]> {
  return db().$queryRaw`
    SELECT 'entry ' || e.seq AS key, e."actionId",
      CASE e.type WHEN 'action.proposed' THEN 'action.pending' ELSE e.type END AS event
    FROM audit_entries e JOIN actions a ON a.id = e."actionId"
    WHERE e.seq > ${after} AND e.seq <= ${upTo}
      AND (e.type = 'action.unknown' OR (e.type = 'action.proposed' AND a.terms->>'approvals' <> '0'))
    ORDER BY e.seq`;
}

async function expiring(webhookId: string): Promise<Occasion[]> {
  const rows = await db().$queryRaw<{ id: string; createdAt: Date; expiresAt: Date }[]>`
    SELECT id, "createdAt", "expiresAt" FROM actions a
    WHERE status = 'pending' AND "expiresAt" <= now() + make_interval(secs => ${LONGEST_WARNING_MS / 1000})
      AND NOT EXISTS (SELECT FROM deliveries WHERE "webhookId" = ${webhookId} AND key = 'expiry ' || a.id)
    ORDER BY "expiresAt" LIMIT ${BATCH}`;
  return rows
    .filter(isExpiring)
    .map(({ id }) => ({ key: `expiry ${id}`, event: "action.expiring", actionId: id }));
}

/**
 * Queues what the webhook has yet to hear. It follows the audit trail, so a run does nothing for it and a
 * crash loses nothing. Workers may do this at the same time: an occasion's key is queued once.
 */
export async function queueDeliveries(
  webhook: Webhook,
  newestSeq: number,
  publicUrl?: string,
): Promise<void> {
  const { id: webhookId, kind, seenSeq } = webhook;
  const upTo = Math.min(newestSeq, seenSeq + BATCH);
  const occasions = [
    ...(upTo > seenSeq ? await recorded(seenSeq, upTo) : []),
    ...(await expiring(webhookId)),
  ].filter(({ event }) => webhook.events.includes(event));
  if (occasions.length > 0) {
    const origin = publicUrl ?? openTarget(webhook)?.origin ?? "";
    const where = { id: { in: occasions.map(({ actionId }) => actionId) } };
    const actions = new Map(
      (await db().action.findMany({ where, select: ANNOUNCED })).map((row) => [row.id, row]),
    );
    const data = occasions.flatMap((occasion) => {
      const action = actions.get(occasion.actionId);
      if (!action) return [];
      const body = alertBody(kind, occasion.event, action, origin);
      return { ...occasion, id: newId(), webhookId, body, dueAt: new Date() };
    });
    await db().delivery.createMany({ data, skipDuplicates: true });
  }
  if (upTo > seenSeq)
    await db().webhook.updateMany({ where: { id: webhookId, seenSeq }, data: { seenSeq: upTo } });
}
