import { setTimeout as sleep } from "node:timers/promises";
import { createPool } from "@/lib/infra/connect-database";
import { database, isOutage } from "@/lib/infra/database";
import { notices } from "@/lib/infra/events";
import { newId } from "@/lib/infra/hash";
import { log } from "@/lib/infra/log";
import { expireActions } from "@/lib/server/actions/expire-actions";
import { reviewOutdatedActions } from "@/lib/server/actions/review-outdated-actions";
import { forgetExpired } from "@/lib/server/workers/forget-expired";
import { freeLostWork } from "@/lib/server/workers/free-lost-work";
import { beat, signOff } from "@/lib/server/workers/heartbeat";
import { runJobs } from "./job-queue";
import { repeat } from "./repeat";
import { runDeliveries } from "./run-deliveries";
import { Runs } from "./runs";

const TICK_MS = 1_000;
const TIDY_MS = 10 * 60_000;
/** During an outage the queue would keep retrying, and it holds nothing that the sweep cannot replace. */
const QUEUE_STOP_MS = 3_000;

export type Worker = { stop(): Promise<void> };

export async function startWorker(concurrency: number): Promise<Worker> {
  const id = newId();
  const runs = new Runs(id, concurrency);
  const taking = new AbortController();
  const living = new AbortController();
  let queueId: string | null = null;
  let inOutage = false;

  async function heartbeat(): Promise<void> {
    try {
      await beat(id, queueId);
      if (inOutage) log.warn("The database answers again");
      inOutage = false;
    } catch (error) {
      if (!isOutage(error)) throw error;
      if (!inOutage) log.warn("The database does not answer; runs wait for it");
      inOutage = true;
    }
  }

  async function sweep(): Promise<void> {
    await runs.fenceStale();
    await freeLostWork(id, runs.threadIds);
    await expireActions();
    await runs.fill();
  }

  await beat(id, queueId);
  await reviewOutdatedActions();
  const unsubscribe = notices.get().subscribe((notice) => {
    if (notice.type === "fenced") runs.fence(notice.threadId, notice.epoch);
  });
  const queuePool = createPool(database.get().url, 5);
  const jobs = runJobs(
    queuePool,
    { advance: ({ threadId }) => runs.advance(threadId) },
    taking.signal,
    (poolId) => {
      queueId = poolId;
    },
  ).then(() => queuePool.end());
  const sweeping = repeat("The sweep", TICK_MS, taking.signal, sweep);
  const delivering = runDeliveries(taking.signal);
  const tidying = repeat("Tidying", TIDY_MS, taking.signal, forgetExpired);
  const beating = repeat("The heartbeat", TICK_MS, living.signal, heartbeat);

  return {
    async stop() {
      taking.abort();
      await runs.drain();
      living.abort();
      unsubscribe();
      await Promise.all([
        sweeping,
        beating,
        delivering,
        tidying,
        Promise.race([jobs, sleep(QUEUE_STOP_MS, undefined, { ref: false })]),
      ]);
      await signOff(id).catch(() => {});
    },
  };
}
