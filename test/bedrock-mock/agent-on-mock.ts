import { HumanMessage } from "@langchain/core/messages";
import { MemorySaver } from "@langchain/langgraph";
import { createDeepAgent } from "deepagents";
import { tool } from "langchain";
import sharp from "sharp";
import { afterEach, beforeEach, vi } from "vitest";
import { z } from "zod";
import { builtInFixes } from "@/lib/agent/harness/built-in-fixes";
import { explainModelError } from "@/lib/agent/models/explain-model-error";
import { modelMiddleware } from "@/lib/agent/models/model-middleware";
import { resolveModel } from "@/lib/agent/models/resolve-model";
import { type BedrockMock, MOCK_MODEL, startBedrockMock } from "./bedrock-mock";

export let mock: BedrockMock;
export let paid: number[];

/** Gives each test of the calling file a mock of its own. */
export function useBedrockMock() {
  beforeEach(async () => {
    paid = [];
    mock = await startBedrockMock();
    for (const [name, value] of Object.entries({ ...mock.env, AWS_MAX_ATTEMPTS: "1" }))
      vi.stubEnv(name, value);
  });

  afterEach(async () => {
    vi.unstubAllEnvs();
    await mock.close();
  });
}

export const pay = tool(({ amount }) => void paid.push(amount) ?? "", {
  name: "pay",
  description: "Pay.",
  schema: z.object({ amount: z.number() }),
});

/** Returns a function that sends a message on one thread, streaming as the worker does, and gives the reply. */
export async function thread({ model = MOCK_MODEL, modelOptions, ...options } = {}) {
  const agent = createDeepAgent({
    model: (await resolveModel({ model, modelOptions })).model,
    tools: [pay],
    middleware: [builtInFixes, ...modelMiddleware({ backOffMs: 1 })],
    checkpointer: new MemorySaver(),
    ...options,
  });
  return async (content = "Hello", listener = {}) => {
    const callbacks = [{ name: "streaming", lc_prefer_streaming: true, ...listener }];
    const config = { configurable: { thread_id: "t" }, callbacks };
    return (await agent.invoke({ messages: [new HumanMessage(content)] }, config)).messages.at(-1);
  };
}

export const failureOf = async (send) => explainModelError(await send().catch((error) => error));
export const fault = (status, type, message = "No.") => ({ error: { status, type, message } });
export const call = (amount) => ({ name: "pay", args: { amount } });
export const lastBlocks = () => mock.requests.at(-1).body.messages.flatMap(({ content }) => content);

export const blank = (width, height) => sharp({ create: { width, height, channels: 3, background: "red" } });
export const base64 = (bytes) => Buffer.from(bytes).toString("base64");
export const picture = async (width, height) => base64(await blank(width, height).png().toBuffer());
