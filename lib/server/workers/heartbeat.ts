import { db } from "@/lib/infra/database";

export async function beat(workerId: string, queueId: string | null): Promise<void> {
  await db().$executeRaw`
    INSERT INTO workers (id, "queueId", "beatAt") VALUES (${workerId}, ${queueId}, now())
    ON CONFLICT (id) DO UPDATE SET "queueId" = EXCLUDED."queueId", "beatAt" = now()`;
}

export async function signOff(workerId: string): Promise<void> {
  await db().worker.deleteMany({ where: { id: workerId } });
}
