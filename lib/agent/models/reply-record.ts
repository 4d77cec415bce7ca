import type { ConverseResponse } from "@aws-sdk/client-bedrock-runtime";
import { type AIMessage, type BaseMessage, mergeUsageMetadata } from "@langchain/core/messages";
import type { ModelBody } from "@/lib/domain/step";
import type { ModelUsage } from "@/lib/domain/usage";
import { processWide } from "@/lib/infra/process-wide";
import { newInput, type SetAside, setAside } from "./input/set-aside";
import { estimateCost, type Prices } from "./prices";
import type { Ending } from "./reply-ending";

type CallRecord = { model: string; latencyMs: number; ending: Ending; setAside?: SetAside[] };
type BedrockMetadata = Partial<Pick<ConverseResponse, "usage">>;
type Metadata = BedrockMetadata & { countersign?: CallRecord; metadata?: BedrockMetadata };

export const configuredPrices = processWide<Prices>("prices");

/** Notes the call on its reply. Replies that were thrown away were paid for, so their tokens are added. */
export function recordCall(
  reply: AIMessage,
  { discarded, ...call }: CallRecord & { discarded: AIMessage[] },
): void {
  Object.assign(reply.response_metadata, { countersign: call });
  for (const { usage_metadata } of discarded) {
    if (usage_metadata) reply.usage_metadata = mergeUsageMetadata(reply.usage_metadata, usage_metadata);
  }
}

/** Null for a model that counts no tokens. */
export function usageOf(reply: AIMessage): ModelUsage | null {
  if (!reply.usage_metadata) return null;
  const { input_tokens, output_tokens, input_token_details } = reply.usage_metadata;
  const { countersign, usage, metadata } = reply.response_metadata as Metadata;
  const cacheRead = input_token_details?.cache_read ?? 0;
  const cacheWrite = input_token_details?.cache_creation ?? 0;
  const tokens = {
    input: input_tokens - cacheRead - cacheWrite,
    output: output_tokens,
    cacheRead,
    cacheWrite,
  };
  const model = countersign?.model ?? "unknown";
  const keptForAnHour = (usage ?? metadata?.usage)?.cacheDetails?.find(
    ({ ttl }) => ttl === "1h",
  )?.inputTokens;
  const prices = configuredPrices.getOrCreate(() => ({}));
  const cost = estimateCost(model, { ...tokens, keptForAnHour }, prices);
  return { ...tokens, model, latencyMs: countersign?.latencyMs ?? 0, cost };
}

/** Why the reply stops short, if it does. */
export function shortfallOf(reply: AIMessage): ModelBody["shortfall"] {
  const ending = (reply.response_metadata as Metadata).countersign?.ending;
  if (ending === "cut_off" || ending === "filtered") return ending;
  if (!reply.tool_calls?.length && reply.text.trim() === "") return "empty";
}

/** A filter that let the model write nothing has blocked the input, which must not reach it with the next. */
export function blockedInput(reply: AIMessage, messages: BaseMessage[]): SetAside[] {
  if (reply.usage_metadata?.output_tokens) return [];
  const why = "the provider's content filter blocked it";
  return newInput(messages).map((message) => ({
    ...setAside({ message }, messages, why),
    forAnyModel: true,
  }));
}

/** What earlier replies of the thread were got without, and this model is not to be given either. */
export function setAsideBefore(messages: BaseMessage[], model: string): SetAside[] {
  return messages.flatMap((message, i) => {
    const call = (message.response_metadata as Metadata | undefined)?.countersign;
    // Replies of format 1 say that they were filtered, and not what was blocked.
    if (call?.ending === "filtered" && !call.setAside)
      return blockedInput(message as AIMessage, messages.slice(0, i));
    return call?.setAside?.filter(({ forAnyModel }) => forAnyModel || call.model === model) ?? [];
  });
}

/** What to tell the person of the input that was set aside for this reply. */
export function noticesOf(reply: AIMessage): ModelBody["setAside"] {
  const aside = (reply.response_metadata as Metadata).countersign?.setAside;
  return aside && [...new Set(aside.map(({ note, said }) => (said ? `${note} (${said})` : note)))];
}
