import { db } from "@/lib/infra/database";
import { metrics } from "@/lib/infra/metrics";

export async function beat(workerId: string, queueIds: string[]): Promise<void> {
  const measured = JSON.stringify(await metrics.registry.getMetricsAsJSON());
  // Keeping an equal value spares the database from writing it again each second.
  await db().$executeRaw`
    INSERT INTO workers (id, "queueIds", "beatAt", metrics) VALUES (${workerId}, ${queueIds}::text[], now(), ${measured}::text::jsonb)
    ON CONFLICT (id) DO UPDATE SET "queueIds" = EXCLUDED."queueIds", "beatAt" = now(),
      metrics = CASE WHEN workers.metrics = EXCLUDED.metrics THEN workers.metrics ELSE EXCLUDED.metrics END`;
}

export async function signOff(workerId: string, queueIds: string[]): Promise<void> {
  await db().$executeRaw`
    WITH gone AS (DELETE FROM workers WHERE id = ${workerId})
    SELECT graphile_worker.force_unlock_workers(${queueIds}::text[])`;
}
