import { type AgentMiddleware, createMiddleware, type ToolCallRequest } from "langchain";
import type { JsonObject } from "@/lib/domain/json";
import type { FileSnapshot } from "@/lib/domain/review";
import { shortHash } from "@/lib/infra/hash";
import { findCaller, modelStepId, toolStepId } from "../history/step-bodies";
import type { ToolContract } from "../registry";
import { currentRun, currentTask, type ToolOutput } from "../run/run-context";
import type { CallSite, GateAction } from "../run/run-contract";
import { callTool, type GateCall, TASK_TOOL } from "./call-tool";
import { evaluateRules } from "./evaluate-rules";
import { GATE_KEY_PREFIX, waitFor } from "./gate-interrupt";
import * as replies from "./replies";
import type { Rules } from "./rules";
import { replayAction, resumeAction, runAction } from "./run-action";

export type GateOptions = {
  /** Unique among an agent and its subagents, because deepagents merges middleware by name. */
  name: string;
  subagentPath: string[];
  rules: Rules;
  contractFor(tool: { name: string }): ToolContract;
  /** Whether running the call again could repeat no effect. */
  isRepeatable(request: ToolCallRequest, args: JsonObject): Promise<boolean>;
  filesAtStake(request: ToolCallRequest, args: JsonObject): Promise<FileSnapshot | null>;
};

const { reply } = replies;

/** A call that a new message overtook. */
async function cancel(
  { run, request, site }: GateCall,
  wasGated: boolean,
  action?: GateAction,
): Promise<ToolOutput> {
  if (site.tool === TASK_TOOL && site.stepId) {
    const finished = await run.request.store.finishedCalls(site.stepId).catch(run.fail);
    if (finished.length > 0) return reply(request, replies.cancelledTaskText(finished), "error");
  }
  return reply(request, wasGated ? replies.cancelledText(action) : replies.CUT_SHORT_TEXT, "error");
}

/** Does what the row says, whatever the rule now says and whatever arguments the request now has. */
async function follow(call: GateCall, action: GateAction): Promise<ToolOutput> {
  const { request } = call;
  switch (action.status) {
    case "pending":
    case "unknown":
    case "running":
      throw waitFor(call.key);
    case "approved":
      return runAction(call, action);
    case "paused":
      return resumeAction(call, action);
    case "succeeded":
    case "failed":
      return replayAction(call, action);
    case "rejected":
      return reply(request, replies.rejectedText(action), "error");
    case "responded":
      return reply(request, replies.respondedText(action), "success");
    case "expired":
      return reply(request, replies.EXPIRED_TEXT, "error");
    case "cancelled":
      return cancel(call, true, action);
  }
}

async function pass(call: GateCall, options: GateOptions, earlier?: ToolOutput): Promise<ToolOutput> {
  const { run, key, request, site } = call;
  const { store } = run.request;
  const tool = request.tool as { name: string } | undefined;

  const existing = await store.findAction(key).catch(run.fail);
  if (existing) {
    if (earlier) return earlier;
    const isOutdated =
      !tool || tool.name !== existing.tool || options.contractFor(tool).schemaHash !== existing.schemaHash;
    if (!isOutdated || !["pending", "approved", "paused"].includes(existing.status))
      return follow(call, existing);
    const outcome = `The tool ${existing.tool} was changed or removed after this call was proposed.`;
    await store.settle(existing, { status: "cancelled", outcome }).catch(run.fail);
    // Read again: a person may have rejected it in the meantime.
    return follow(call, (await store.findAction(key).catch(run.fail)) ?? existing);
  }

  const rules = options.rules.get(site.tool);
  if (run.closing) return cancel(call, rules !== undefined);
  if (!rules && site.tool !== TASK_TOOL) return callTool(call);
  if (!tool) return reply(request, `Error: the tool ${site.tool} is not available.`, "error");

  const { check, schema, schemaHash } = options.contractFor(tool);
  const checked = await check(request.toolCall.args);
  if (!checked.ok) return reply(request, replies.invalidArgsText(checked.fields), "error");
  if (!rules) return callTool(call);

  const { args } = checked;
  const verdict = await evaluateRules(rules, request, site.tool, args);
  const repeatable = site.tool === TASK_TOOL || (await options.isRepeatable(request, args));
  const files = verdict.terms.approvals > 0 ? await options.filesAtStake(request, args) : null;
  const proposal = { ...site, ...verdict, key, args, schema, schemaHash, repeatable, files };
  return follow(call, await store.propose(proposal).catch(run.fail));
}

function siteOf(request: ToolCallRequest, graphNamespace: string, subagentPath: string[]): CallSite {
  const { toolCall, state } = request;
  const caller = findCaller(state.messages, toolCall.id);
  return {
    // Middleware may have swapped the tool and left the call's name as it was.
    tool: (request.tool as { name?: string } | undefined)?.name ?? toolCall.name,
    subagentPath,
    stepId: caller ? toolStepId(graphNamespace, caller, toolCall.id) : null,
    batchId: caller ? modelStepId(graphNamespace, caller) : null,
  };
}

/** The middleware that every tool call passes through. It goes inside all of the user's. */
export function createGate(options: GateOptions): AgentMiddleware {
  return createMiddleware({
    name: options.name,
    wrapToolCall(request, handler) {
      const run = currentRun();
      const task = currentTask();
      const site = siteOf(request, task.graphNamespace, options.subagentPath);
      const key = GATE_KEY_PREFIX + shortHash(task.namespace, request.toolCall.id ?? "");
      run.tasks.set(task.id, { startedAt: new Date(), site });
      // Middleware that calls twice at once must not find the row approved twice.
      const turn = Promise.resolve(run.turns.get(key))
        .catch(() => undefined)
        .then((earlier) => pass({ run, key, site, request, handler }, options, earlier));
      run.turns.set(key, turn);
      return turn;
    },
  });
}
