import { Counter, Histogram, Registry } from "prom-client";
import { processWide } from "./process-wide";

const buckets = [0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300];

function createMetrics() {
  const registry = new Registry();
  const registers = [registry];
  const seconds = <Label extends string>(
    name: string,
    help: string,
    ...labelNames: Label[]
  ): Histogram<Label> =>
    new Histogram({ name: `countersign_${name}_seconds`, help, labelNames, buckets, registers });
  return {
    registry,
    queueDelay: seconds("queue_delay", "From a message, decision or fork to the start of its run"),
    runTime: seconds("run", "From the start of a run until it finishes, fails or waits", "agent", "end"),
    modelTime: seconds("model", "Time of a model step, retries included", "agent"),
    tokens: new Counter({
      name: "countersign_tokens_total",
      help: "Tokens of model steps",
      labelNames: ["agent", "kind"],
      registers,
    }),
  };
}

/** What this process's worker measures. It is shared through the database, since a worker may serve no HTTP. */
export const metrics = processWide<ReturnType<typeof createMetrics>>("metrics").getOrCreate(createMetrics);
