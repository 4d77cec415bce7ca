import { randomBytes, randomUUID } from "node:crypto";
import { BaseChatModel } from "@langchain/core/language_models/chat_models";
import { AIMessage, type BaseMessage } from "@langchain/core/messages";
import type { ChatResult } from "@langchain/core/outputs";
import { tool } from "langchain";
import { z } from "zod";

const WORDS = Array.from({ length: 2_000 }, (_, i) =>
  randomBytes(8)
    .toString("base64url")
    .slice(0, 2 + (i % 8))
    .toLowerCase(),
);

/** Some words are much commoner than others, so that it compresses about as prose does. */
function text(length: number): string {
  const words = Array.from(
    { length: length / 3 + 1 },
    () => WORDS[Math.floor(Math.random() ** 2 * WORDS.length)],
  );
  return words.join(" ").slice(0, length);
}

/** Calls the tool that the message names, and then answers with 500 bytes. */
class InstantModel extends BaseChatModel {
  _llmType(): string {
    return "instant";
  }

  override bindTools(): this {
    return this;
  }

  async _generate(messages: BaseMessage[]): Promise<ChatResult> {
    const last = messages.at(-1);
    const call = { id: randomUUID(), name: last?.text ?? "", args: {} };
    const message = new AIMessage(last?.type === "human" ? { content: "", tool_calls: [call] } : text(500));
    return { generations: [{ text: message.text, message }] };
  }
}

/** The options of one agent. `look` is not gated and `pay` is; `onPay` hears the moment that it starts. */
export function workload(onPay: () => void) {
  const schema = z.object({});
  const pay = (): string => {
    onPay();
    return text(1000);
  };
  return {
    model: new InstantModel({}),
    tools: [tool(() => text(1000), { name: "look", schema }), tool(pay, { name: "pay", schema })],
    // Replacing it by name turns summarisation off, so that the thread really grows.
    middleware: [{ name: "SummarizationMiddleware" }],
    interruptOn: { pay: true },
  };
}

/** One way to run the workload. Each method resolves when the agent has gone as far as it can. */
export type Side = {
  /** With no id, the first turn of a new thread. */
  turn(threadId?: string): Promise<string>;
  /** Runs a gated turn, and gives the time from sending the approval to the start of the tool. */
  decisionToStart(threadId: string): Promise<number>;
  newestPage(threadId: string): Promise<unknown>;
  bytesOnDisk(): Promise<number>;
  close(): Promise<void>;
};

export const DATABASE_SIZE = "SELECT pg_database_size(current_database())::float8 AS size";
