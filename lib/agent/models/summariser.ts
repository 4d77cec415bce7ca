import type { BaseLanguageModelInput } from "@langchain/core/language_models/base";
import { AIMessage } from "@langchain/core/messages";
import type { AgentMiddleware, ModelRequest } from "langchain";
import { without } from "./input/set-aside";
import { concreteModel, modelId } from "./model-instance";
import { endingOf } from "./reply-ending";
import { setAsideBefore } from "./reply-record";

export const isSummariser = ({ name }: AgentMiddleware): boolean => name === "SummarizationMiddleware";

const NO_SUMMARY =
  "The provider's content filter stopped the summary. Read the saved history for what you need.";

/** A filter's canned refusal would otherwise be taken for the summary. */
function honestAboutFilters(model: ModelRequest["model"]): ModelRequest["model"] {
  async function invoke(input: BaseLanguageModelInput, options?: object): Promise<unknown> {
    const reply = await model.invoke(input, options);
    return AIMessage.isInstance(reply) && endingOf(reply) === "filtered" ? new AIMessage(NO_SUMMARY) : reply;
  }
  return new Proxy(model, { get: (target, key) => (key === "invoke" ? invoke : Reflect.get(target, key)) });
}

/**
 * The summariser runs outside our model middleware, and calls the model and writes a history file by itself.
 * This keeps what was set aside out of both.
 */
export function withoutSetAside(middleware: AgentMiddleware): AgentMiddleware {
  const { wrapModelCall } = middleware;
  if (!isSummariser(middleware) || !wrapModelCall) return middleware;
  return {
    ...middleware,
    async wrapModelCall(request, handler) {
      const aside = setAsideBefore(request.state.messages, modelId(await concreteModel(request.model)));
      const model = honestAboutFilters(request.model);
      return wrapModelCall({ ...request, model, messages: without(request.messages, aside) }, (inner) =>
        handler(inner.model === model ? { ...inner, model: request.model } : inner),
      );
    },
  };
}
