import { db } from "@/lib/infra/database";
import { metrics } from "@/lib/infra/metrics";

export async function beat(workerId: string, queueId: string | null): Promise<void> {
  const measured = JSON.stringify(await metrics.registry.getMetricsAsJSON());
  // Keeping an equal value spares the database from writing it again each second.
  await db().$executeRaw`
    INSERT INTO workers (id, "queueId", "beatAt", metrics) VALUES (${workerId}, ${queueId}, now(), ${measured}::text::jsonb)
    ON CONFLICT (id) DO UPDATE SET "queueId" = EXCLUDED."queueId", "beatAt" = now(),
      metrics = CASE WHEN workers.metrics = EXCLUDED.metrics THEN workers.metrics ELSE EXCLUDED.metrics END`;
}

export async function signOff(workerId: string): Promise<void> {
  await db().worker.deleteMany({ where: { id: workerId } });
}
