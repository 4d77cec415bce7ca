import { EventEmitter } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { Logger, parseCrontab, type Runner, run, runMigrations, type WorkerEvents } from "graphile-worker";
import type { Pool } from "pg";
import { log } from "@/lib/infra/log";
import type { Jobs } from "@/lib/infra/queue";
import { freeJobsOf } from "@/lib/server/workers/liveness";
import { logFailure, repeat } from "./repeat";

export type Lane = {
  handlers: { [Name in keyof Jobs]?: (payload: Jobs[Name]) => Promise<unknown> };
  concurrency: number;
  /** How late a job that was set for a time may start. */
  pollInterval: number;
  crontab?: string;
};

const RESTART_MS = 500;
/** About how long the end of a job takes to commit. */
const SETTLE_MS = 50;

const options = {
  // The embedded database has one session, so prepared statements' names would collide.
  noPreparedStatements: true,
  logger: new Logger(() => (level, message) => log.debug({ queueLevel: level }, message)),
};

export function setUpQueue(pgPool: Pool): Promise<void> {
  return runMigrations({ ...options, pgPool });
}

/**
 * Runs jobs until the signal. graphile-worker gives up on a long outage, so it is started again when it does.
 * `queueIds` holds each id under which a job may still be locked.
 */
export function runJobs(
  pgPool: Pool,
  { handlers, concurrency, pollInterval, crontab = "" }: Lane,
  signal: AbortSignal,
  queueIds: Set<string>,
): Promise<void> {
  let earlier: string | undefined;
  let runner: Runner | undefined;
  const stop = (): void => void runner?.stop().catch(() => {});
  signal.addEventListener("abort", stop);
  return repeat("The job queue", RESTART_MS, signal, async () => {
    if (earlier) {
      await freeJobsOf(earlier);
      queueIds.delete(earlier);
    }
    const events: WorkerEvents = new EventEmitter();
    events.on("pool:create", ({ workerPool }) => {
      earlier = workerPool.id;
      queueIds.add(earlier);
      // Nothing else announces that the next job of a named queue may start.
      events.on("job:complete", async ({ job }) => {
        if (job.job_queue_id === null) return;
        await sleep(SETTLE_MS)
          .then(() => workerPool.nudge(1))
          .catch(() => {});
      });
    });
    events.on("job:error", ({ job, error }) => logFailure(`The job ${job.task_identifier}`, error));
    events.on("worker:fatalError", stop).on("pool:fatalError", stop);
    const taskList = Object.fromEntries(
      Object.entries(handlers).map(([name, handle]) => [
        name,
        async (payload: unknown) => void (await handle(payload as never)),
      ]),
    );
    runner = await run({
      ...options,
      pgPool,
      events,
      taskList,
      concurrency,
      pollInterval,
      // Only in batches is the end of a job awaited. Otherwise it can outlive the pool, and fail unhandled.
      preset: { worker: { completeJobBatchDelay: 0, failJobBatchDelay: 0 } },
      noHandleSignals: true,
      parsedCronItems: parseCrontab(crontab),
    });
    if (signal.aborted) stop();
    await runner.promise;
  });
}
