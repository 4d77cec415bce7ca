import { setTimeout as sleep } from "node:timers/promises";
import { RunHalted } from "@/lib/agent/run/run-contract";
import type { Frontier } from "@/lib/domain/frontier";
import { isOutage, type Transaction, transaction } from "@/lib/infra/database";
import type { Thread } from "@/lib/infra/generated/client";
import { LEASE_SECONDS } from "../workers/liveness";

export const RETRY_MS = 250;
const SAFE_MS = (LEASE_SECONDS * 1000) / 2;

type Progress = { frontier: Frontier; clock: number; madeSteps: boolean };

/** One run's right to write to its thread. It ends for good when the thread's epoch moves on. */
export class Lease {
  /** The monotonic clock ignores a suspended machine, and the wall clock can be set back. */
  #renewed = { monotonic: -Infinity, wall: -Infinity };

  constructor(
    public thread: Thread,
    readonly abort: AbortController,
  ) {}

  /** Waits out a database outage. `work` must be safe to repeat, since a commit's answer can be lost. */
  async persist<T>(work: () => Promise<T>): Promise<T> {
    for (;;) {
      try {
        return await work();
      } catch (error) {
        if (!isOutage(error)) throw error;
        await sleep(RETRY_MS, undefined, { signal: this.abort.signal });
      }
    }
  }

  /** Runs `work` with the thread locked, if this run still holds it, and renews the lease. */
  write<T>(work: (tx: Transaction) => Promise<T>, progress?: Progress): Promise<T> {
    return this.persist(async () => {
      const began = { monotonic: performance.now(), wall: Date.now() };
      const result = await transaction(async (tx) => {
        if ((await this.#renew(tx, progress)) === 0) throw new RunHalted("The run has lost its thread");
        return work(tx);
      });
      this.#renewed = began;
      return result;
    });
  }

  #renew(tx: Transaction, progress: Progress | undefined): Promise<number> {
    const { id, epoch } = this.thread;
    if (!progress)
      return tx.$executeRaw`UPDATE threads SET "claimedAt" = now() WHERE id = ${id} AND epoch = ${epoch}`;
    return tx.$executeRaw`
      UPDATE threads SET "claimedAt" = now(), "midTurn" = true, clock = ${progress.clock},
        frontier = ${JSON.stringify(progress.frontier)}::text::jsonb,
        attempts = CASE WHEN ${progress.madeSteps} THEN 0 ELSE attempts END
      WHERE id = ${id} AND epoch = ${epoch}`;
  }

  /** No worker takes a thread within a lease of its last write, so after a recent one this needs no query. */
  async confirm(): Promise<void> {
    const age = (): number =>
      Math.max(performance.now() - this.#renewed.monotonic, Date.now() - this.#renewed.wall);
    while (age() > SAFE_MS) await this.write(async () => {});
  }
}
