import type { ContentBlock, ConverseRequest } from "@aws-sdk/client-bedrock-runtime";
import { LRUCache } from "lru-cache";
import { sha256 } from "@/lib/infra/hash";

function reasoningKey({ reasoningContent }: ContentBlock): string | undefined {
  return reasoningContent && sha256(JSON.stringify(reasoningContent));
}

/**
 * What one model has refused, so that the request can be sent again without it. An id, least of all an ARN,
 * does not say what its model supports.
 */
export class LearnedLimits {
  #caches = true;
  #maxTokens = Number.POSITIVE_INFINITY;
  /** Reasoning is signed for one history. A summary, a new system prompt or another model voids it. */
  readonly #voidReasoning = new LRUCache<string, true>({ max: 50_000 });

  apply<R extends ConverseRequest>(request: R): R {
    const { system, toolConfig, messages, inferenceConfig } = request;
    const allowed = (block: { cachePoint?: unknown }): boolean => this.#caches || !block.cachePoint;
    const isVoid = (block: ContentBlock): boolean =>
      this.#voidReasoning.get(reasoningKey(block) ?? "") ?? false;
    const asked = inferenceConfig?.maxTokens;
    return {
      ...request,
      system: system?.filter(allowed),
      toolConfig: toolConfig && { ...toolConfig, tools: toolConfig.tools?.filter(allowed) },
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
