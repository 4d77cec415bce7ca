import type { Transaction } from "./database";

/** The jobs that the worker knows, with their payloads. Each reads its row, so any number of them is harmless. */
export type Jobs = {
  /** Look at the thread and do whatever is due. */
  advance: { threadId: string };
  expire: { actionId: string };
  /** Tell webhooks that the action is about to expire. */
  warn: { actionId: string };
  deliver: { deliveryId: string };
  tidy: object;
};

/** The job exists if and only if the transaction commits. It replaces one of the same name and `key`. */
export async function enqueue<Name extends keyof Jobs>(
  tx: Transaction,
  name: Name,
  payload: Jobs[Name],
  { key, runAt }: { key?: string; runAt?: Date } = {},
): Promise<void> {
  await tx.$executeRaw`
    SELECT graphile_worker.add_job(
      ${name}, ${JSON.stringify(payload)}::json,
      run_at => ${runAt?.toISOString() ?? null}::timestamptz, job_key => ${key ? `${name} ${key}` : null}
    )`;
}
