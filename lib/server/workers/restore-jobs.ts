import { db } from "@/lib/infra/database";
import { Prisma } from "@/lib/infra/generated/client";
import { setTimers } from "../ledger/ledger";
import { scheduleDeliveries } from "../notifications/deliveries";

const lacksJob = (name: string): Prisma.Sql => Prisma.sql`
  NOT EXISTS (SELECT FROM graphile_worker.jobs j WHERE j.key = ${name} || ' ' || own.id AND j.attempts < j.max_attempts)`;

/** Makes the jobs that rows call for and the queue lacks, as after a restore or an upgrade. */
export async function restoreJobs(): Promise<void> {
  const timed = await db().$queryRaw<{ id: string; createdAt: Date; expiresAt: Date }[]>`
    SELECT id, "createdAt", "expiresAt" FROM actions own
    WHERE status IN ('pending', 'approved') AND "expiresAt" IS NOT NULL AND ${lacksJob("expire")}`;
  for (const action of timed) await setTimers(db(), action);
  await scheduleDeliveries(
    db(),
    Prisma.sql`SELECT * FROM deliveries own WHERE "dueAt" IS NOT NULL AND ${lacksJob("deliver")} ORDER BY position`,
  );
}
