import { setTimeout as sleep } from "node:timers/promises";
import { isOutage } from "@/lib/infra/database";
import { log } from "@/lib/infra/log";

/** An outage is expected to pass, and is logged once by the heartbeat. */
export function logFailure(what: string, error: unknown, fields: object = {}): void {
  log[isOutage(error) ? "debug" : "error"]({ ...fields, err: error }, `${what} failed`);
}

/** Runs `work` again and again, with a pause between, until the signal. A failure does not end it. */
export async function repeat(
  what: string,
  pauseMs: number,
  signal: AbortSignal,
  work: () => Promise<void>,
): Promise<void> {
  while (!signal.aborted) {
    await work().catch((error) => logFailure(what, error));
    await sleep(pauseMs, undefined, { signal }).catch(() => {});
  }
}
