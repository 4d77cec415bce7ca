import { randomUUID } from "node:crypto";
import type { AIMessage } from "@langchain/core/messages";

/** Results and steps find their call by its id, which some models leave out or repeat within a reply. */
export function nameCalls(reply: AIMessage): void {
  const taken = new Set<string>();
  for (const call of reply.tool_calls ?? []) {
    if (!call.id || taken.has(call.id)) call.id = `call_${randomUUID().replaceAll("-", "")}`;
    taken.add(call.id);
  }
}
