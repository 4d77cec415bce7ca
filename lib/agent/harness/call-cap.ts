import { AIMessage } from "@langchain/core/messages";
import { type AgentMiddleware, createMiddleware } from "langchain";
import { plural } from "@/lib/domain/text";
import type { AgentConfig } from "../config";
import { currentRun } from "../run/run-context";

const DEFAULTS = { modelCalls: 100, toolCalls: 500 };

/** Ends a run before the model call that follows its cap. */
export function callCap(caps: AgentConfig["caps"] = {}): AgentMiddleware {
  const { modelCalls = DEFAULTS.modelCalls, toolCalls = DEFAULTS.toolCalls } = caps;
  return createMiddleware({
    name: "countersign.callCap",
    async wrapModelCall(request, handler) {
      const run = currentRun();
      const { spent } = run;
      const reached =
        (spent.modelCalls >= modelCalls && plural(modelCalls, "model call")) ||
        (spent.toolCalls >= toolCalls && plural(toolCalls, "tool call"));
      if (reached)
        run.giveUp({ type: "capped", error: `The agent paused at its cap of ${reached} in one run.` });
      spent.modelCalls += 1;
      const reply = await handler(request);
      if (AIMessage.isInstance(reply)) spent.toolCalls += reply.tool_calls?.length ?? 0;
      return reply;
    },
  });
}
