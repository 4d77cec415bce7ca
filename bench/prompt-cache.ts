// What prompt caching saves on one long thread. Alone: node scripts/run-ts.mjs bench/prompt-cache.ts
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { MemorySaver } from "@langchain/langgraph";
import { createDeepAgent } from "deepagents";
import { AIMessage, tool } from "langchain";
import { z } from "zod";
import { modelMiddleware } from "@/lib/agent/models/model-middleware";
import { usageOf } from "@/lib/agent/models/reply-record";
import { resolveModel } from "@/lib/agent/models/resolve-model";
import { MOCK_MODEL, startBedrockMock } from "@/test/bedrock-mock/bedrock-mock";
import { playScript } from "@/test/bedrock-mock/play-demo";

const TURNS = 30;
const TARGET_PERCENT = 80;

export type PromptCacheResult = {
  turns: number;
  modelCalls: number;
  /** Dollars of input, with and without caching. */
  cached: number;
  uncached: number;
  savedPercent: number;
  targetPercent: number;
  summary: string;
};

const text = (bytes: number): string => "All is as it should be. ".repeat(bytes).slice(0, bytes);

const lookUp = tool(() => text(1000), {
  name: "look_up",
  description: "Look up a record.",
  schema: z.object({ query: z.string() }),
});

async function withVariables<T>(variables: Record<string, string>, work: () => Promise<T>): Promise<T> {
  const before = { ...process.env };
  Object.assign(process.env, variables);
  try {
    return await work();
  } finally {
    for (const name of Object.keys(variables)) delete process.env[name];
    Object.assign(process.env, before);
  }
}

/**
 * Each turn is a message, a tool call with a 1 KB result and a 500 B answer, under a one-line system prompt.
 * The requests are real. The cache is the mock's simulation of Bedrock's, so AWS has confirmed none of this.
 */
export async function benchPromptCache({ minutesBetweenTurns = 1 } = {}): Promise<PromptCacheResult> {
  const mock = await startBedrockMock(
    playScript(({ message, calls }) =>
      calls.length > 0 ? { text: text(500) } : { toolCalls: [{ name: "look_up", args: { query: message } }] },
    ),
  );
  const costs = await withVariables(mock.env, async () => {
    const agent = createDeepAgent({
      model: (await resolveModel({ model: MOCK_MODEL })).model,
      systemPrompt: "You look up records.",
      tools: [lookUp],
      middleware: modelMiddleware(),
      checkpointer: new MemorySaver(),
    });
    let messages: unknown[] = [];
    for (let turn = 1; turn <= TURNS; turn++) {
      const input = { messages: [{ role: "user", content: `What does record ${turn} say?` }] };
      ({ messages } = await agent.invoke(input, { configurable: { thread_id: "bench" } }));
      mock.cache.wait(minutesBetweenTurns);
    }
    return messages
      .filter((message) => AIMessage.isInstance(message))
      .flatMap((reply) => usageOf(reply)?.cost ?? []);
  }).finally(() => mock.close());

  const cached = costs.reduce((sum, { input }) => sum + input, 0);
  const uncached = costs.reduce((sum, { saved }) => sum + saved, cached);
  const savedPercent = Math.round(1000 * (1 - cached / uncached)) / 10;
  const summary =
    `Prompt caching (simulated) saves ${savedPercent}% of input cost on ${TURNS} turns, ${minutesBetweenTurns} min ` +
    `apart: $${cached.toFixed(3)} against $${uncached.toFixed(3)}. Target: ${TARGET_PERCENT}%.`;
  return {
    turns: TURNS,
    modelCalls: costs.length,
    cached,
    uncached,
    savedPercent,
    targetPercent: TARGET_PERCENT,
    summary,
  };
}

if (resolve(process.argv[1] ?? "") === fileURLToPath(import.meta.url)) {
  console.log((await benchPromptCache({ minutesBetweenTurns: Number(process.argv[2] ?? 1) })).summary);
}
