import { AIMessage, type BaseMessage, RemoveMessage, ToolMessage } from "@langchain/core/messages";
import { messagesStateReducer } from "@langchain/langgraph";
import type { PendingWrite } from "@langchain/langgraph-checkpoint";
import type { Frontier } from "@/lib/domain/frontier";
import type { JsonObject } from "@/lib/domain/json";
import type { StepChange } from "../run/run-contract";
import { findCaller, modelBody, modelStepId, toolResult, toolStepId } from "./step-bodies";

/**
 * The messages that a task wrote. They get their ids and final classes now, in place, and not later from the
 * reducer, so that the write and the state hold the same messages.
 */
export function writtenMessages(writes: PendingWrite[]): BaseMessage[] {
  return writes.flatMap(([channel, value]) => {
    if (channel !== "messages" || !Array.isArray(value)) return [];
    for (const [i, item] of value.entries()) {
      const isMessageLike = typeof item === "object" && item !== null && "content" in item;
      if (!isMessageLike || RemoveMessage.isInstance(item)) continue;
      const [message] = messagesStateReducer([], [item]);
      if (message !== item) value[i] = message;
    }
    return value.filter((item) => AIMessage.isInstance(item) || ToolMessage.isInstance(item));
  });
}

export type WriteContext = {
  namespace: string;
  /** The graph's messages before the write. */
  before: BaseMessage[];
  parentId: string | null;
  startedAt: Date | undefined;
  clock: number;
  pin: Frontier;
};

/** What a person would call the steps of one task's output, and the thread's clock after them. */
export function readStepsFromWrites(
  written: BaseMessage[],
  { namespace, before, parentId, startedAt, pin, ...context }: WriteContext,
): { steps: StepChange[]; clock: number } {
  let { clock } = context;
  const steps: StepChange[] = [];
  const closes: { id: string; result?: ReturnType<typeof toolResult> }[] = [];
  const latest = before.at(-1);
  const known = new Set(written.length > 1 ? before.map((message) => message.id) : []);
  const isKnown = ({ id }: BaseMessage): boolean =>
    written.length > 1 ? known.has(id) : before.some((message) => message.id === id);

  function openCalls(reply: AIMessage, except: AIMessage["tool_calls"] = []): void {
    for (const { id, name, args } of reply.tool_calls ?? []) {
      if (except.some((call) => call.id === id)) continue;
      const body = { tool: name, args: args as JsonObject, batchId: modelStepId(namespace, reply) };
      const step = {
        id: toolStepId(namespace, reply, id),
        seq: ++clock,
        namespace,
        parentId,
        startedAt: null,
      };
      steps.push({ type: "open", kind: "tool", ...step, body });
    }
  }

  for (const message of written) {
    if (AIMessage.isInstance(message)) {
      const id = modelStepId(namespace, message);
      if (!isKnown(message)) {
        const step = { id, seq: ++clock, namespace, parentId, startedAt: startedAt ?? null };
        steps.push({ type: "open", kind: "model", ...step, body: modelBody(message) });
        closes.push({ id });
        openCalls(message);
      } else if (message !== latest && message.id === latest?.id && AIMessage.isInstance(latest)) {
        const body = modelBody(message);
        steps.push({ type: "revise", id, body: { ...body, usage: body.usage ?? modelBody(latest).usage } });
        openCalls(message, latest.tool_calls);
      }
    } else if (ToolMessage.isInstance(message) && !isKnown(message)) {
      const caller = findCaller(written, message.tool_call_id) ?? findCaller(before, message.tool_call_id);
      if (caller)
        closes.push({ id: toolStepId(namespace, caller, message.tool_call_id), result: toolResult(message) });
    }
  }
  // All close at one tick, because a fork from any of them starts from the whole write.
  if (closes.length > 0) clock += 1;
  for (const close of closes) steps.push({ type: "close", ...close, closedSeq: clock, pin, startedAt });
  return { steps, clock };
}
