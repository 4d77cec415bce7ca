/** The four do not overlap: `input` is what was neither read from the prompt cache nor written to it. */
export type TokenCounts = { input: number; output: number; cacheRead: number; cacheWrite: number };

/** Estimated, in US dollars. `saved` is against no caching, and is negative until the cache has been read. */
export type Cost = { input: number; output: number; saved: number };

/** One model step. The cost is fixed when the step is written, and is null if the price is not known. */
export type ModelUsage = TokenCounts & { model: string; latencyMs: number; cost: Cost | null };

export type UsageTotal = TokenCounts & {
  calls: number;
  latencyMs: number;
  /** Of the calls whose price is known; null if there are none. */
  cost: Cost | null;
  unpricedCalls: number;
};

export function totalUsage(calls: ModelUsage[]): UsageTotal {
  const sum = <T>(items: T[], pick: (item: T) => number): number =>
    items.reduce((total, item) => total + pick(item), 0);
  const costs = calls.flatMap(({ cost }) => cost ?? []);
  const cost = {
    input: sum(costs, ({ input }) => input),
    output: sum(costs, ({ output }) => output),
    saved: sum(costs, ({ saved }) => saved),
  };
  return {
    calls: calls.length,
    input: sum(calls, ({ input }) => input),
    output: sum(calls, ({ output }) => output),
    cacheRead: sum(calls, ({ cacheRead }) => cacheRead),
    cacheWrite: sum(calls, ({ cacheWrite }) => cacheWrite),
    latencyMs: sum(calls, ({ latencyMs }) => latencyMs),
    cost: costs.length > 0 ? cost : null,
    unpricedCalls: calls.length - costs.length,
  };
}
