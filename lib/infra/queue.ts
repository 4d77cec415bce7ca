import type { Transaction } from "./database";

/** The jobs that the worker knows, with their payloads. */
export type Jobs = {
  /** Look at the thread and do whatever is due. Any number of these is harmless. */
  advance: { threadId: string };
};

/** The job exists if and only if the transaction commits. */
export async function enqueue<Name extends keyof Jobs>(
  tx: Transaction,
  name: Name,
  payload: Jobs[Name],
): Promise<void> {
  await tx.$executeRaw`
    SELECT graphile_worker.add_job(${name}, ${JSON.stringify(payload)}::json)`;
}
