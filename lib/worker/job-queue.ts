import { EventEmitter } from "node:events";
import { Logger, type Runner, run, runMigrations, type WorkerEvents } from "graphile-worker";
import type { Pool } from "pg";
import { log } from "@/lib/infra/log";
import type { Jobs } from "@/lib/infra/queue";
import { repeat } from "./repeat";

export type JobHandlers = { [Name in keyof Jobs]: (payload: Jobs[Name]) => Promise<unknown> };

const RESTART_MS = 500;

const options = {
  // The embedded database has one session, so prepared statements' names would collide.
  noPreparedStatements: true,
  logger: new Logger(() => (level, message) => log.debug({ queueLevel: level }, message)),
};

export function setUpQueue(pgPool: Pool): Promise<void> {
  return runMigrations({ ...options, pgPool });
}

/** Runs jobs until the signal. graphile-worker gives up on a long outage, so it is started again when it does. */
export function runJobs(
  pgPool: Pool,
  handlers: JobHandlers,
  signal: AbortSignal,
  onStart: (queueId: string) => void,
): Promise<void> {
  let runner: Runner | undefined;
  const stop = (): void => void runner?.stop().catch(() => {});
  signal.addEventListener("abort", stop);
  return repeat("The job queue", RESTART_MS, signal, async () => {
    const events: WorkerEvents = new EventEmitter();
    events.on("pool:create", ({ workerPool }) => onStart(workerPool.id));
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
      concurrency: 4,
      // Only in batches is the end of a job awaited. Otherwise it can outlive the pool, and fail unhandled.
      preset: { worker: { completeJobBatchDelay: 0, failJobBatchDelay: 0 } },
      noHandleSignals: true,
      parsedCronItems: [],
    });
    if (signal.aborted) stop();
    await runner.promise;
  });
}
