import { AggregatorRegistry, Gauge, type MetricObjectWithValues, type MetricValue } from "prom-client";
import { db } from "@/lib/infra/database";
import { LEASE_SECONDS } from "./liveness";

type Measured = MetricObjectWithValues<MetricValue<string>>[];

const GAUGES = {
  actions_pending: "Actions that wait for a decision",
  actions_unknown: "Actions whose outcome a person must give",
  oldest_pending_action_seconds: "Age of the oldest pending action",
  threads_queued: "Threads with work that no worker has taken",
  threads_running: "Threads that a worker is running",
  workers: "Workers that are alive",
};

/** The whole installation, in Prometheus's text format. Each worker's counts carry its id, so that they never go down. */
export async function readMetrics(): Promise<string> {
  const [gauges] = await db().$queryRaw<[Record<keyof typeof GAUGES, number>]>`
    SELECT count(*) FILTER (WHERE status = 'pending')::int AS actions_pending,
      count(*) FILTER (WHERE status = 'unknown')::int AS actions_unknown,
      coalesce(extract(epoch FROM now() - min("createdAt") FILTER (WHERE status = 'pending')), 0)::float8 AS oldest_pending_action_seconds,
      (SELECT count(*)::int FROM threads WHERE "dueAt" IS NOT NULL AND "workerId" IS NULL) AS threads_queued,
      (SELECT count(*)::int FROM threads WHERE "dueAt" IS NOT NULL AND "workerId" IS NOT NULL) AS threads_running,
      (SELECT count(*)::int FROM workers WHERE "beatAt" > now() - make_interval(secs => ${LEASE_SECONDS})) AS workers
    FROM actions WHERE status IN ('pending', 'unknown')`;
  const workers = await db().worker.findMany({ select: { id: true, metrics: true } });
  const registry = AggregatorRegistry.aggregate(
    workers.map(({ id, metrics }) =>
      ((metrics ?? []) as unknown as Measured).map((metric) => ({
        ...metric,
        values: metric.values.map((value) => ({ ...value, labels: { ...value.labels, worker: id } })),
      })),
    ),
  );
  for (const [name, help] of Object.entries(GAUGES)) {
    new Gauge({ name: `countersign_${name}`, help, registers: [registry] }).set(
      gauges[name as keyof typeof GAUGES],
    );
  }
  return registry.metrics();
}
