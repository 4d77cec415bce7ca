import { db } from "@/lib/infra/database";
import { LEASE_SECONDS } from "./lease-seconds";

export async function workerAlive(): Promise<boolean> {
  const [{ alive }] = await db().$queryRaw<[{ alive: boolean }]>`
    SELECT EXISTS (SELECT FROM workers WHERE "beatAt" > now() - make_interval(secs => ${LEASE_SECONDS})) AS alive`;
  return alive;
}
