import { type AIMessage, AIMessageChunk } from "@langchain/core/messages";
import { isRecord } from "@/lib/domain/json";

export type Ending = "complete" | "cut_off" | "out_of_room" | "filtered" | "malformed";

const ENDINGS: [RegExp, Ending][] = [
  [/context_(window_)?exceeded/i, "out_of_room"],
  [/max_(output_)?tokens|length/i, "cut_off"],
  [/content_filter|guardrail|refusal|safety/i, "filtered"],
  [/malformed/i, "malformed"],
];

/** Each provider has its own place for this. */
function stopReasons({ response_metadata, additional_kwargs }: AIMessage): string {
  const { messageStop, incomplete_details, ...fields }: Record<string, unknown> = response_metadata;
  const keys = ["stopReason", "stop_reason", "finish_reason", "finishReason", "done_reason", "reason"];
  return [fields, messageStop, incomplete_details, additional_kwargs]
    .filter(isRecord)
    .flatMap((place) => keys.map((key) => place[key]))
    .filter((reason) => typeof reason === "string")
    .join(" ");
}

function isWholeJson(text: string | undefined): boolean {
  try {
    JSON.parse(text?.trim() || "{}");
    return true;
  } catch {
    return false;
  }
}

/** LangChain closes the brackets of streamed arguments that stop short, so `{"amount":18` would read as 18. */
function hasBrokenCall(reply: AIMessage): boolean {
  if (reply.invalid_tool_calls?.length) return true;
  if (!AIMessageChunk.isInstance(reply)) return false;
  return !reply.tool_call_chunks?.every(({ args }) => isWholeJson(args));
}

export function endingOf(reply: AIMessage): Ending {
  const reasons = stopReasons(reply);
  const stated = ENDINGS.find(([pattern]) => pattern.test(reasons))?.[1];
  return stated ?? (hasBrokenCall(reply) ? "malformed" : "complete");
}
