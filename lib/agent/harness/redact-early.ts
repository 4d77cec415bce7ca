import { AIMessage, type BaseMessage } from "@langchain/core/messages";
import type { AgentMiddleware } from "langchain";
import { replyOf } from "../models/model-middleware";

type AfterModel = (state: object, runtime: object) => Promise<{ messages: BaseMessage[] } | undefined>;

export function isRedaction({ name }: AgentMiddleware): boolean {
  return name.startsWith("PIIMiddleware[");
}

/**
 * `piiMiddleware` redacts a reply in a later node, when the original has been saved and shown. This has it
 * redact the reply as it arrives, and block by block, since it reads nothing but plain text.
 */
export function redactEarly(stock: AgentMiddleware): AgentMiddleware {
  const { afterModel } = stock;
  if (!isRedaction(stock) || typeof afterModel !== "function") return stock;
  return {
    ...stock,
    afterModel: undefined,
    async wrapModelCall(request, handler) {
      async function redact(text: string): Promise<string> {
        const update = await (afterModel as AfterModel)({ messages: [new AIMessage(text)] }, request.runtime);
        return update?.messages[0]?.text ?? text;
      }
      const response = await handler(request);
      const reply = replyOf(response);
      if (!reply) return response;
      if (typeof reply.content === "string") reply.content = await redact(reply.content);
      else
        for (const block of reply.content)
          if (block.type === "text") block.text = await redact(`${block.text}`);
      reply.lc_kwargs.content = reply.content;
      return response;
    },
  };
}
