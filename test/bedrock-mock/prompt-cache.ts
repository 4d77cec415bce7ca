import { createHash } from "node:crypto";
import { type Block, type ConverseBody, countTokens, type Usage } from "./converse";

/** How far back from a cache point Claude looks for a prefix that it has stored. */
const LOOK_BACK_BLOCKS = 20;
const MINUTE = 60_000;

export type Prefix = { hash: string; tokens: number; block: Block; point?: Block["cachePoint"] };

/** The request's prefixes, one for each block, in the order in which the model reads them. */
export function prefixesOf({ toolConfig, system = [], messages }: ConverseBody): Prefix[] {
  const parts: [string, Block[]][] = [
    ["tools", toolConfig?.tools ?? []],
    ["system", system],
    ...messages.map(({ role, content }): [string, Block[]] => [role, content]),
  ];
  const prefixes: Prefix[] = [];
  for (const [place, blocks] of parts) {
    for (const given of blocks) {
      // The model reads guarded text as any other.
      const block = given.guardContent?.text ?? given;
      const last = prefixes.at(-1);
      if (block.cachePoint) {
        if (last) last.point = block.cachePoint;
        continue;
      }
      const hash = createHash("sha256")
        .update(JSON.stringify([last?.hash, place, block]))
        .digest("hex");
      prefixes.push({ hash, tokens: (last?.tokens ?? 0) + countTokens(block), block });
    }
  }
  return prefixes;
}

/** Bedrock's prompt cache as its guide describes it, at four characters a token. */
export class PromptCache {
  readonly #entries = new Map<string, { usedAt: number; lifetime: number }>();
  #now = 0;

  /** Its clock moves only when told. */
  wait(minutes: number): void {
    this.#now += minutes * MINUTE;
  }

  #touch(key: string): boolean {
    const entry = this.#entries.get(key);
    if (!entry || this.#now - entry.usedAt > entry.lifetime) return false;
    entry.usedAt = this.#now;
    return true;
  }

  charge(modelId: string, body: ConverseBody, outputTokens: number): Usage {
    const minimum = /haiku-4-5|opus-4-[56]/.test(modelId) ? 4096 : 1024;
    const prefixes = prefixesOf(body);
    const points = prefixes.filter(({ point, tokens }) => point && tokens >= minimum);
    const hits = points.flatMap((point) => {
      const end = prefixes.indexOf(point) + 1;
      const nearby = prefixes.slice(Math.max(0, end - LOOK_BACK_BLOCKS), end);
      return nearby.findLast(({ hash }) => this.#touch(modelId + hash))?.tokens ?? [];
    });
    for (const { hash, point } of points) {
      const lifetime = (point?.ttl === "1h" ? 60 : 5) * MINUTE;
      this.#entries.set(modelId + hash, { usedAt: this.#now, lifetime });
    }
    const read = Math.max(0, ...hits);
    const cached = points.at(-1)?.tokens ?? 0;
    const all = prefixes.at(-1)?.tokens ?? 0;
    return {
      inputTokens: all - cached,
      cacheReadInputTokens: read,
      cacheWriteInputTokens: cached - read,
      cacheDetails:
        cached > read ? [{ ttl: points.at(-1)?.point?.ttl ?? "5m", inputTokens: cached - read }] : [],
      outputTokens,
      totalTokens: all + outputTokens,
    };
  }
}

/** Newer Claude models bind a reasoning block to all that came before it. */
export function signatureOf(before: Prefix | undefined, text: string): string {
  return createHash("sha256").update(`${before?.hash}${text}`).digest("base64");
}
