import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { ContextOverflowError } from "@langchain/core/errors";
import { AIMessage, type BaseMessage, HumanMessage } from "@langchain/core/messages";
import { isGraphBubbleUp } from "@langchain/langgraph";
import { type AgentMiddleware, createMiddleware, type ModelRequest, ToolStrategy } from "langchain";
import { errorMessage } from "@/lib/domain/errors";
import { log } from "@/lib/infra/log";
import { bedrockLimits } from "./bedrock/bedrock-input";
import { isBedrockModel } from "./bedrock/guard-client";
import { toBedrockMessage } from "./bedrock/to-bedrock-message";
import { toBedrockRequest } from "./bedrock/to-bedrock-request";
import { describeModelFailure } from "./explain-model-error";
import { sendAroundRefusals, toolsWithout } from "./input/find-refused";
import { ANY_INPUT, fitInput } from "./input/fit-input";
import { without } from "./input/set-aside";
import { failureKind, ModelError } from "./model-failure";
import { concreteModel, modelId } from "./model-instance";
import { type Ending, endingOf } from "./reply-ending";
import { blockedInput, recordCall, setAsideBefore } from "./reply-record";

/** Results and steps find their call by its id, which some models leave out or repeat within a reply. */
function nameCalls(reply: AIMessage): void {
  const taken = new Set<string>();
  for (const call of reply.tool_calls ?? []) {
    if (!call.id || taken.has(call.id)) call.id = `call_${randomUUID().replaceAll("-", "")}`;
    taken.add(call.id);
  }
}

const RETRIES = 4;

/**
 * A provider's client makes a few quick tries of its own, but none once a stream has begun. This covers
 * that, and outages of some seconds. Each try is a new model run, so its text replaces the last one's draft.
 */
async function callWithRetries<T>(
  call: () => Promise<T>,
  { signal, backOffMs }: { signal: AbortSignal | undefined; backOffMs: number },
): Promise<T> {
  for (let retries = 0; ; retries++) {
    try {
      return await call();
    } catch (error) {
      if (signal?.aborted || isGraphBubbleUp(error)) throw error;
      const kind = failureKind(error);
      if (kind === "other" || kind === "too_long" || retries === RETRIES) {
        // The agent summarises the thread and calls again when it finds this cause.
        const cause = kind === "too_long" ? ContextOverflowError.fromError(error as Error) : error;
        throw new ModelError(describeModelFailure(error), { cause });
      }
      log.info({ kind, retries, reason: errorMessage(error) }, "retrying a model call");
      await sleep(backOffMs * 2 ** retries * (0.5 + Math.random()), undefined, { signal });
    }
  }
}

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

/** A reply that ran into the end of the context window is an overflow like any other. */
function wholeReply(response: AIMessage): AIMessage {
  const reply = replyOf(response);
  if (reply && endingOf(reply) === "out_of_room")
    throw new ContextOverflowError("The reply filled the context window.");
  return response;
}

const OWED_FORMAT = "Give your answer again, by calling the tool that is meant for the final answer.";

/** A model that cannot be forced to call a tool may answer in prose where a response format is due. */
const owesFormat = ({ responseFormat }: ModelRequest, reply: AIMessage): boolean =>
  !reply.tool_calls?.length && [responseFormat].flat().some((format) => format instanceof ToolStrategy);

/**
 * Goes on every agent and subagent, after the user's middleware. It fits the input to the model, retries what
 * may pass, lets no unfinished tool call into the thread, and records each call on its reply.
 */
export function modelMiddleware({ backOffMs = 1000 } = {}): AgentMiddleware[] {
  const middleware = createMiddleware({
    name: "CountersignModelMiddleware",
    async wrapModelCall(given, handler) {
      const startedAt = Date.now();
      const model = await concreteModel(given.model);
      const id = modelId(model);
      const isBedrock = isBedrockModel(model);
      const request = isBedrock ? toBedrockRequest({ ...given, model }, model.model) : given;
      const retrying = { signal: request.runtime.signal, backOffMs };
      const before = setAsideBefore(request.state.messages, id);
      const fitted = await fitInput(
        without(request.messages, before),
        isBedrock ? bedrockLimits(id) : ANY_INPUT,
      );
      const { aside } = fitted;
      const discarded: AIMessage[] = [];
      let note: BaseMessage[] = [];
      for (;;) {
        const input = {
          messages: without(fitted.messages, aside),
          tools: toolsWithout(request.tools, [...before, ...aside]),
        };
        const { response, aside: refused } = await sendAroundRefusals(input, (guess) => {
          const all = [...without(input.messages, guess), ...note];
          const messages = isBedrock ? all.map(toBedrockMessage) : all;
          const tools = toolsWithout(input.tools, guess);
          return callWithRetries(
            async () => wholeReply(await handler({ ...request, messages, tools })),
            retrying,
          );
        });
        aside.push(...refused);
        const reply = replyOf(response);
        if (!reply) return response;
        const ending = endingOf(reply);
        const failure = (reply.tool_calls?.length || ending === "malformed") && FAILURES[ending];
        const asksAgain = ending === "complete" && discarded.length === 0 && owesFormat(request, reply);
        if (!failure && !asksAgain) {
          nameCalls(reply);
          if (ending === "filtered") aside.push(...blockedInput(reply, input.messages));
          const latencyMs = Date.now() - startedAt;
          recordCall(reply, {
            model: id,
            latencyMs,
            ending,
            discarded,
            ...(aside.length > 0 && { setAside: aside }),
          });
          return response;
        }
        if (failure && (ending === "filtered" || discarded.length === SECOND_CHANCES))
          throw new ModelError(failure);
        note = failure ? [new HumanMessage(UNFINISHED_CALL)] : [reply, new HumanMessage(OWED_FORMAT)];
        discarded.push(reply);
      }
    },
  });
  return [middleware];
}
