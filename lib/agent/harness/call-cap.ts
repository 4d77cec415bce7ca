import { AIMessage } from "@langchain/core/messages";
import { type AgentMiddleware, createMiddleware } from "langchain";
import { capMessage } from "@/lib/domain/thread";
import type { AgentConfig } from "../config";
import { GATE_KEY_PREFIX, waitFor } from "../gate/gate-interrupt";
import { currentRun } from "../run/run-context";

const DEFAULTS = { modelCalls: 100, toolCalls: 500 };

/**
 * Ends a run before the model call that follows its cap. It pauses rather than throws, so that no middleware
 * retries it and calls that are going in other subagents finish.
 */
export function callCap(caps: AgentConfig["caps"] = {}): AgentMiddleware {
  const { modelCalls = DEFAULTS.modelCalls, toolCalls = DEFAULTS.toolCalls } = caps;
  return createMiddleware({
    name: "countersign.callCap",
    async wrapModelCall(request, handler) {
      const run = currentRun();
      const { spent } = run;
      const reached =
        (spent.modelCalls >= modelCalls && capMessage(modelCalls, "model call")) ||
        (spent.toolCalls >= toolCalls && capMessage(toolCalls, "tool call"));
      if (reached) {
        run.failure ??= new Error(reached);
        throw waitFor(`${GATE_KEY_PREFIX}capped`);
      }
      spent.modelCalls += 1;
      const reply = await handler(request);
      if (AIMessage.isInstance(reply)) spent.toolCalls += reply.tool_calls?.length ?? 0;
      return reply;
    },
  });
}
