import { AIMessage, type BaseMessage, RemoveMessage, ToolMessage } from "@langchain/core/messages";
import { messagesStateReducer } from "@langchain/langgraph";
import type { PendingWrite } from "@langchain/langgraph-checkpoint";
import type { Frontier } from "@/lib/domain/frontier";
import { fromJsonText, type JsonObject, toJsonText } from "@/lib/domain/json";
import type { ModelBody, ToolResult } from "@/lib/domain/step";
import { shortHash } from "@/lib/infra/hash";
import { noticesOf, shortfallOf, usageOf } from "../models/reply-record";
import type { StepChange } from "../run/run-contract";

const MAX_ARTIFACT_CHARACTERS = 1_000_000;

export function modelStepId(namespace: string, reply: BaseMessage): string {
  return shortHash(namespace, reply.id ?? "");
}

export function toolStepId(namespace: string, reply: BaseMessage, callId: string | undefined): string {
  return shortHash(namespace, reply.id ?? "", callId ?? "");
}

/** The model's reply that made the call. */
export function findCaller(messages: BaseMessage[], callId: string | undefined): AIMessage | undefined {
  return (messages as AIMessage[]).findLast((message) =>
    message.tool_calls?.some((call) => call.id === callId),
  );
}

/** The step that made a message: a reply's own, or the call that a result answers. */
export function stepIdOf(namespace: string, message: BaseMessage, known: BaseMessage[]): string | undefined {
  if (!ToolMessage.isInstance(message)) return modelStepId(namespace, message);
  const caller = findCaller(known, message.tool_call_id);
  return caller && toolStepId(namespace, caller, message.tool_call_id);
}

function modelBody(reply: AIMessage): ModelBody {
  return {
    text: reply.text,
    usage: usageOf(reply),
    shortfall: shortfallOf(reply),
    setAside: noticesOf(reply),
  };
}

function artifactOf({ artifact }: ToolMessage): Pick<ToolResult, "artifact"> {
  try {
    const text = toJsonText(artifact);
    return text === "null" || text.length > MAX_ARTIFACT_CHARACTERS ? {} : { artifact: fromJsonText(text) };
  } catch {
    // What is not JSON stays in the checkpoint alone.
    return {};
  }
}

function toolResult(message: ToolMessage): ToolResult {
  return { text: message.text, isError: message.status === "error", ...artifactOf(message) };
}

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
