import { AIMessage } from "@langchain/core/messages";
import { type AgentMiddleware, createMiddleware } from "langchain";
import { StartupError } from "@/lib/domain/errors";
import { plural } from "@/lib/domain/text";
import type { AgentConfig } from "../config";
import { toolErrorMiddleware } from "../gate/tool-errors";
import { builtInFixes } from "../harness/built-in-fixes";
import { redactEarly } from "../harness/redact-early";
import { modelMiddleware } from "../models/model-middleware";
import { withoutSetAside } from "../models/summariser";
import { replyMiddleware } from "../run/drafts";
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

const REFUSED: Record<string, string> = {
  HumanInTheLoopMiddleware:
    "humanInTheLoopMiddleware, which can run a call twice: move its rules to interruptOn",
  subAgentMiddleware: "createSubAgentMiddleware, whose subagents would not be gated: move them to subagents",
  asyncSubAgentMiddleware:
    "createAsyncSubAgentMiddleware: move its subagents to subagents, with trusted: true",
};

/** deepagents moves middleware with these names to the end, which is inside the gate. */
const MOVED_INWARDS = /^(Skills|Memory|CacheBreakpoint|\w*PromptCaching)Middleware$/;

function keepOutsideGate(middleware: AgentMiddleware): AgentMiddleware[] {
  const { name, wrapToolCall, stateSchema } = middleware;
  if (!wrapToolCall || !MOVED_INWARDS.test(name)) return [middleware];
  return [
    { ...middleware, wrapToolCall: undefined },
    { name: `${name}.tools`, stateSchema, wrapToolCall },
  ];
}

/** The user's middleware with ours around it: errors outermost, the gate innermost. */
export function wrapMiddleware(
  own: readonly AgentMiddleware[],
  { cap, gate }: { cap: AgentMiddleware; gate: AgentMiddleware },
  label: string,
): AgentMiddleware[] {
  for (const { name } of own) {
    if (Object.hasOwn(REFUSED, name)) throw new StartupError(`The config gives ${label} ${REFUSED[name]}.`);
  }
  return [
    toolErrorMiddleware,
    cap,
    builtInFixes,
    ...own.map(redactEarly).map(withoutSetAside).flatMap(keepOutsideGate),
    ...modelMiddleware(),
    replyMiddleware,
    gate,
  ];
}
