import { AIMessage, type BaseMessage, HumanMessage, ToolMessage } from "@langchain/core/messages";
import type { DemoCall, DemoExchange, DemoTurn } from "./demo-script";

export function toDemoTurn(messages: BaseMessage[]): DemoTurn {
  const exchanges: DemoExchange[] = [];
  const callsById = new Map<string | undefined, DemoCall>();
  for (const message of messages) {
    const exchange = exchanges.at(-1);
    if (HumanMessage.isInstance(message)) {
      exchanges.push({ message: message.text, calls: [], reply: "" });
    } else if (ToolMessage.isInstance(message)) {
      const call = callsById.get(message.tool_call_id);
      if (call) call.result = message.text;
    } else if (exchange && AIMessage.isInstance(message)) {
      exchange.reply = message.text || exchange.reply;
      for (const { id, name, args } of message.tool_calls ?? []) {
        const call = { name, args, result: "" };
        callsById.set(id, call);
        exchange.calls.push(call);
      }
    }
  }
  const latest = exchanges.pop() ?? { message: "", calls: [], reply: "" };
  return { ...latest, earlier: exchanges };
}
