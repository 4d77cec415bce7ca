import type { Cost, TokenCounts } from "@/lib/domain/usage";

/** US dollars for a million tokens. A cache price that is left out is the input price. */
export type Price = { input: number; output: number; cacheRead?: number; cacheWrite?: number };

/** By model id, with or without its `provider:`. */
export type Prices = Record<string, Price>;

const claude = (input: number, cacheRead = input / 10): Price => ({
  input,
  output: input * 5,
  cacheRead,
  cacheWrite: input * 1.25,
});

/** Anthropic's list prices of October 2026. On Bedrock, these cost a tenth more unless the profile is `global.`. */
const WITH_REGIONAL_PREMIUM: Prices = {
  "claude-haiku-4-5": claude(1),
  "claude-haiku-5-5": claude(0.1),
  "claude-sonnet-4-5": claude(3),
  "claude-sonnet-4-6": claude(3),
  "claude-sonnet-5": claude(2),
  "claude-sonnet-5-5": claude(2, 0.1),
  "claude-opus-4-5": claude(5),
  "claude-opus-4-6": claude(5),
  "claude-opus-4-7": claude(5),
  "claude-opus-4-8": claude(5),
  "claude-opus-5": claude(5),
  "claude-opus-5-5": claude(4, 0.2),
  "claude-fable-5": claude(10),
  "claude-fable-5-1": claude(10, 0.25),
};

const SAME_EVERYWHERE: Prices = {
  "claude-3-5-haiku": claude(0.8),
  "claude-3-7-sonnet": claude(3),
  "claude-sonnet-4": claude(3),
  "claude-opus-4": claude(15),
  "claude-opus-4-1": claude(15),
};

/** A longer prompt has another price, which is not listed here. */
const MOST_PROMPT_TOKENS: Record<string, number> = {
  "claude-haiku-5-5": 100_000,
  "claude-sonnet-4": 200_000,
  "claude-sonnet-4-5": 200_000,
};

const withoutProvider = (id: string): string => id.replace(/^(?!arn:)[a-z_-]+:(?=[a-z])/i, "");

function listPrice(model: string, promptTokens: number): { price: Price; factor: number } | undefined {
  const name = /claude-[\w-]+?(?=(-\d{8})?(-v\d+(:\d+)?)?$)/.exec(model)?.[0] ?? "";
  if (model.includes("us-gov") || promptTokens > (MOST_PROMPT_TOKENS[name] ?? promptTokens)) return;
  const price = WITH_REGIONAL_PREMIUM[name] ?? SAME_EVERYWHERE[name];
  const isRegional = model.startsWith("bedrock:") && !/[:/]global\./.test(model);
  return price && { price, factor: isRegional && name in WITH_REGIONAL_PREMIUM ? 1.1 : 1 };
}

/** Null if the model's price is not known: no estimate is better than a wrong one. */
export function estimateCost(
  model: string,
  { input, output, cacheRead, cacheWrite, keptForAnHour = 0 }: TokenCounts & { keptForAnHour?: number },
  configured: Prices,
): Cost | null {
  const ids = [model, withoutProvider(model)];
  const own = Object.entries(configured).find(([id]) => ids.includes(id) || withoutProvider(id) === model);
  const found = own ? { price: own[1], factor: 1 } : listPrice(model, input + cacheRead + cacheWrite);
  if (!found) return null;
  const { price, factor } = found;
  const dollars = (perMillion: number): number => (perMillion * factor) / 1e6;
  const inputCost =
    input * price.input +
    cacheRead * (price.cacheRead ?? price.input) +
    (cacheWrite - keptForAnHour) * (price.cacheWrite ?? price.input) +
    keptForAnHour * price.input * 2;
  return {
    input: dollars(inputCost),
    output: dollars(output * price.output),
    saved: dollars((input + cacheRead + cacheWrite) * price.input - inputCost),
  };
}
