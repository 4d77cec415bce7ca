import type { AlertEvent } from "@/lib/domain/alert";
import { db, query, type Sql, sql } from "@/lib/infra/database";
import { newId } from "@/lib/infra/hash";

/**
 * Queues a job for a row of `deliveries`, if it is due. A webhook's jobs share a queue, so its messages go one at
 * a time and in order, and a slow webhook holds up no other.
 */
export const DELIVERY_JOB = sql`CASE WHEN "dueAt" IS NOT NULL THEN (graphile_worker.add_job(
  'deliver', json_build_object('deliveryId', id), queue_name => "webhookId", run_at => "dueAt", job_key => 'deliver ' || id
)).id::text END`;

/** Queues a message for each webhook that wants it. An occasion that has a `key` is queued once. */
export function deliveries(event: AlertEvent, actionId: string, key: string = newId()): Sql {
  return sql`
    INSERT INTO deliveries (id, "webhookId", key, event, "actionId", "dueAt")
    SELECT left(md5(id || ${key}::text), 24), id, ${key}::text, ${event}::text, ${actionId}::text, now()
    FROM webhooks WHERE ${event}::text = ANY(events) AND NOT stopped FOR KEY SHARE
    ON CONFLICT DO NOTHING RETURNING ${DELIVERY_JOB}`;
}

/** An edit can bring a deadline forward, and with it this job, but an action gets one warning. */
export async function warnOfExpiry(actionId: string): Promise<void> {
  const waiting = await db().action.count({ where: { id: actionId, status: "pending" } });
  if (waiting > 0) await query(deliveries("action.expiring", actionId, `expiry ${actionId}`));
}
