import type { AgentMiddleware } from "langchain";
import { StartupError } from "@/lib/domain/errors";
import { toolErrorMiddleware } from "../gate/tool-errors";
import { builtInFixes } from "../harness/built-in-fixes";
import { redactEarly } from "../harness/redact-early";
import { modelMiddleware } from "../models/model-middleware";
import { replyMiddleware } from "../run/drafts";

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
    ...own.map(redactEarly).flatMap(keepOutsideGate),
    ...modelMiddleware(),
    replyMiddleware,
    gate,
  ];
}
