import { AIMessage, type BaseMessage, HumanMessage } from "@langchain/core/messages";
import { type AgentMiddleware, createMiddleware } from "langchain";
import { isBedrockModel } from "./bedrock/guard-client";
import { toBedrockRequest } from "./bedrock/to-bedrock-request";
import { callWithRetries } from "./call-with-retries";
import { ModelError } from "./model-failure";
import { concreteModel, modelId } from "./model-instance";
import { nameCalls } from "./name-calls";
import { type Ending, endingOf } from "./reply-ending";
import { recordCall } from "./reply-record";

/** How often the model is asked again after a tool call that it did not finish. */
const SECOND_CHANCES = 2;

const FAILURES: Partial<Record<Ending, string>> = {
  cut_off:
    "The model kept reaching its output limit in the middle of a tool call, which did not run: raise " +
    "maxTokens in the agent's modelOptions, or ask for less at once, then retry.",
  malformed: "The model kept writing a tool call that is not valid JSON, which did not run: retry.",
  filtered: "The provider's content filter stopped a tool call, which did not run: rephrase the request.",
};

const UNFINISHED_CALL =
  "Your last reply ended before its tool calls were complete, so none of them ran. Make them again, with " +
  "fewer calls or shorter arguments. Write long content in several parts.";

/** With a response format, the handler wraps the reply although its type says otherwise. */
export function replyOf(response: AIMessage | { messages?: BaseMessage[] }): AIMessage | undefined {
  const first = AIMessage.isInstance(response) ? response : response.messages?.[0];
  return AIMessage.isInstance(first) ? first : undefined;
}

/**
 * Goes on every agent and subagent, after the user's middleware. It retries what may pass, lets no
 * unfinished tool call into the thread, and records each call's model, time and tokens on its reply.
 */
export function modelMiddleware({ backOffMs = 1000 } = {}): AgentMiddleware[] {
  const middleware = createMiddleware({
    name: "CountersignModelMiddleware",
    async wrapModelCall(given, handler) {
      const startedAt = Date.now();
      const model = await concreteModel(given.model);
      const request = isBedrockModel(model) ? toBedrockRequest({ ...given, model }, model.model) : given;
      const retrying = { signal: request.runtime.signal, backOffMs };
      const discarded: AIMessage[] = [];
      for (;;) {
        const note = discarded.length > 0 ? [new HumanMessage(UNFINISHED_CALL)] : [];
        const messages = [...request.messages, ...note];
        const response = await callWithRetries(async () => handler({ ...request, messages }), retrying);
        const reply = replyOf(response);
        if (!reply) return response;
        const ending = endingOf(reply);
        const failure = (reply.tool_calls?.length || ending === "malformed") && FAILURES[ending];
        if (!failure) {
          nameCalls(reply);
          recordCall(reply, { model: modelId(model), latencyMs: Date.now() - startedAt, ending, discarded });
          return response;
        }
        if (ending === "filtered" || discarded.length === SECOND_CHANCES) throw new ModelError(failure);
        discarded.push(reply);
      }
    },
  });
  return [middleware];
}
