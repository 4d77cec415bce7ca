import { type AIMessage, type BaseMessage, ToolMessage } from "@langchain/core/messages";
import { fromJsonText, toJsonText } from "@/lib/domain/json";
import type { ModelBody, ToolResult } from "@/lib/domain/step";
import { shortHash } from "@/lib/infra/hash";
import { shortfallOf, usageOf } from "../models/reply-record";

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

export function modelBody(reply: AIMessage): ModelBody {
  return { text: reply.text, usage: usageOf(reply), shortfall: shortfallOf(reply) };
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

export function toolResult(message: ToolMessage): ToolResult {
  return { text: message.text, isError: message.status === "error", ...artifactOf(message) };
}
