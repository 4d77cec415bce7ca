import type { AlertEvent } from "@/lib/domain/alert";
import { db, type Transaction } from "@/lib/infra/database";
import { Prisma } from "@/lib/infra/generated/client";
import { newId } from "@/lib/infra/hash";

/**
 * Gives a job to each delivery that `rows` selects. A webhook's jobs share a queue, so its messages go one at a
 * time and in order, and a slow webhook holds up no other.
 */
export async function scheduleDeliveries(client: Transaction, rows: Prisma.Sql): Promise<void> {
  await client.$executeRaw`
    WITH due AS (${rows})
    SELECT graphile_worker.add_job(
      'deliver', json_build_object('deliveryId', id), queue_name => "webhookId", run_at => "dueAt", job_key => 'deliver ' || id
    ) FROM due WHERE "dueAt" IS NOT NULL`;
}

/** Queues a message for each webhook that wants it. An occasion that has a `key` is queued once. */
export function queueDeliveries(
  client: Transaction,
  event: AlertEvent,
  actionId: string,
  key: string = newId(),
): Promise<void> {
  return scheduleDeliveries(
    client,
    Prisma.sql`
      INSERT INTO deliveries (id, "webhookId", key, event, "actionId", "dueAt")
      SELECT left(md5(id || ${key}::text), 24), id, ${key}::text, ${event}::text, ${actionId}::text, now()
      FROM webhooks WHERE ${event}::text = ANY(events) FOR KEY SHARE
      ON CONFLICT DO NOTHING RETURNING *`,
  );
}

/** An edit can bring a deadline forward, and with it this job, but an action gets one warning. */
export async function warnOfExpiry(actionId: string): Promise<void> {
  const waiting = await db().action.count({ where: { id: actionId, status: "pending" } });
  if (waiting > 0) await queueDeliveries(db(), "action.expiring", actionId, `expiry ${actionId}`);
}
