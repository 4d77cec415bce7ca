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

export function totalTokens({ input, output, cacheRead, cacheWrite }: TokenCounts): number {
  return input + output + cacheRead + cacheWrite;
}

/** A model call often costs a fraction of a cent, so small amounts keep two significant digits. */
export function formatCost(dollars: number): string {
  const isSmall = dollars !== 0 && Math.abs(dollars) < 0.1;
  const digits = isSmall ? { minimumSignificantDigits: 2, maximumSignificantDigits: 2 } : {};
  return dollars.toLocaleString("en-US", { style: "currency", currency: "USD", ...digits });
}
