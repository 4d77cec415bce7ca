import type { ContentBlock, ConverseRequest, ConverseStreamOutput } from "@aws-sdk/client-bedrock-runtime";
import type { ChatBedrockConverse } from "@langchain/aws";
import type { BaseLanguageModel } from "@langchain/core/language_models/base";
import { LRUCache } from "lru-cache";
import { sha256 } from "@/lib/infra/hash";
import { BrokenStreamError } from "../model-failure";
import { SILENCE_MS } from "./connections";
import { joinArguments } from "./join-arguments";
import { validRequest } from "./valid-request";

function reasoningKey({ reasoningContent }: ContentBlock): string | undefined {
  return reasoningContent && sha256(JSON.stringify(reasoningContent));
}

/**
 * What one model has refused, so that the request can be sent again without it. An id, least of all an ARN,
 * does not say what its model supports.
 */
class LearnedLimits {
  #caches = true;
  #forcesTools = true;
  #maxTokens = Number.POSITIVE_INFINITY;
  /** Reasoning is signed for one history. A summary, a new system prompt or another model voids it. */
  readonly #voidReasoning = new LRUCache<string, true>({ max: 50_000 });

  apply<R extends ConverseRequest>(request: R): R {
    const { system, toolConfig, messages, inferenceConfig } = request;
    const allowed = (block: { cachePoint?: unknown }): boolean => this.#caches || !block.cachePoint;
    const isVoid = (block: ContentBlock): boolean =>
      this.#voidReasoning.get(reasoningKey(block) ?? "") ?? false;
    const asked = inferenceConfig?.maxTokens;
    const { any, tool } = (!this.#forcesTools && toolConfig?.toolChoice) || {};
    const plea = (any || tool) && { text: `Always answer by calling ${tool?.name ?? "one of the tools"}.` };
    return {
      ...request,
      system: plea ? [...(system ?? []).filter(allowed), plea] : system?.filter(allowed),
      toolConfig: toolConfig && {
        tools: toolConfig.tools?.filter(allowed),
        toolChoice: plea ? undefined : toolConfig.toolChoice,
      },
      messages: messages?.map((message) => ({
        ...message,
        content: message.content?.filter((block) => allowed(block) && !isVoid(block)),
      })),
      inferenceConfig: { ...inferenceConfig, maxTokens: asked && Math.min(asked, this.#maxTokens) },
    };
  }

  /** Says whether the refusal is of a kind that `apply` can avoid. */
  learn(refusal: string, sent: ConverseRequest): boolean {
    const limit = /maximum tokens you requested exceeds the model limit of (\d+)/i.exec(refusal)?.[1];
    if (limit) {
      this.#maxTokens = Number(limit);
    } else if (/did not allow prompt caching|extraneous key \[cachePoint\]/i.test(refusal)) {
      this.#caches = false;
    } else if (
      /tool_choice.*(not supported|forces tool use)|support.* toolConfig\.toolChoice/i.test(refusal)
    ) {
      this.#forcesTools = false;
    } else if (/invalid .?signature.? in .?thinking|support.* reasoning ?content/i.test(refusal)) {
      for (const block of sent.messages?.flatMap(({ content }) => content ?? []) ?? []) {
        const key = reasoningKey(block);
        if (key) this.#voidReasoning.set(key, true);
      }
    } else {
      return false;
    }
    return true;
  }
}

const NAME = "countersignGuard";
/** One for each kind of limit that can be learned. */
const MOST_RESENDS = 4;

/** Put on each error of a request, for the sentence that explains it. */
export type BedrockTarget = { model: string; region: string };

export function isBedrockModel(model: Pick<BaseLanguageModel, "getName">): model is ChatBedrockConverse {
  return model.getName() === "ChatBedrockConverse";
}

/** LangChain would take what had come so far for the whole reply. */
async function* toItsEnd(events: AsyncIterable<ConverseStreamOutput>): AsyncGenerator<ConverseStreamOutput> {
  let stopped = false;
  for await (const event of events) {
    stopped ||= Boolean(event.messageStop);
    yield event;
  }
  if (!stopped) throw new BrokenStreamError("The reply stopped before its end.");
}

/**
 * Makes every Converse request of this model valid. It works in the AWS client, so that it also covers a
 * model that the user built, and calls that pass no agent middleware, such as a summary's.
 */
export function guardClient(guarded: ChatBedrockConverse): void {
  const { client, region } = guarded;
  if (guarded.lc_kwargs.streamIdleTimeout === undefined) guarded.streamIdleTimeout = SILENCE_MS;
  if (client.middlewareStack.identify().some((entry) => entry.startsWith(NAME))) return;
  const limitsByModel = new Map<string, LearnedLimits>();
  client.middlewareStack.add(
    (next, { commandName }) =>
      async (args) => {
        if (!commandName?.startsWith("Converse")) return next(args);
        const request = validRequest(args.input as ConverseRequest);
        const model = request.modelId ?? "";
        const limits = limitsByModel.get(model) ?? new LearnedLimits();
        limitsByModel.set(model, limits);
        for (let resends = 0; ; resends++) {
          const input = limits.apply(request);
          try {
            const result = await next({ ...args, input });
            const { output } = result;
            if ("stream" in output && output.stream) output.stream = toItsEnd(joinArguments(output.stream));
            return result;
          } catch (error) {
            if (!(error instanceof Error)) throw error;
            if (resends < MOST_RESENDS && limits.learn(error.message, input)) continue;
            throw Object.assign(error, { bedrock: { model, region } satisfies BedrockTarget });
          }
        }
      },
    { step: "initialize", name: NAME },
  );
}
