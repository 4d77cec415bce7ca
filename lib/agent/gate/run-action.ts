import { getConfig, type Interrupt, isGraphBubbleUp, isGraphInterrupt } from "@langchain/langgraph";
import { causesOf, errorMessage } from "@/lib/domain/errors";
import { redact } from "@/lib/infra/redact";
import { fromTree, toTree } from "../history/tree";
import type { ToolOutput } from "../run/run-context";
import type { GateAction, Settlement } from "../run/run-contract";
import { callTool, type GateCall, SEND_KEY, type StateWrite, TASK_TOOL } from "./call-tool";
import { waitFor } from "./gate-interrupt";
import { CONFIRMED_TEXT, RULED_OUT_TEXT, reply, resultMessage, withEditNote } from "./replies";
import { errorText } from "./tool-errors";

type Stored = { output: ToolOutput; writes: StateWrite[] };

/** A time-out says only that no answer came, not that nothing happened. */
function leavesOutcomeUnknown(error: unknown): boolean {
  return causesOf(error).some(
    (cause) => cause.name === "TimeoutError" || ("code" in cause && cause.code === "outcome_unknown"),
  );
}

const noted = (output: ToolOutput, { edited, args }: GateAction): ToolOutput =>
  edited ? withEditNote(output, args) : output;

/** Runs an approved or paused action. Its row says `running` from before the tool starts until after it ends. */
export async function runAction(call: GateCall, action: GateAction): Promise<ToolOutput> {
  const { run, key, request } = call;
  const { store } = run.request;
  const settle = (settlement: Settlement): Promise<void> => store.settle(action, settlement).catch(run.fail);
  const writes: StateWrite[] = [];
  const onWrites = (sent: StateWrite[]): number =>
    writes.push(...sent.filter(([name]) => !name.startsWith("__")));

  await store.start(action).catch(run.fail);
  let result: ToolOutput;
  try {
    result = await callTool(call, { args: structuredClone(action.args), actionId: action.id, onWrites });
  } catch (error) {
    if (run.signal.aborted) throw error;
    if (isGraphInterrupt(error)) {
      await settle({ status: "paused", stored: toTree(error.interrupts) });
      throw waitFor(key, error.interrupts);
    }
    if (action.tool === TASK_TOOL) {
      await settle({ status: "paused" });
      throw error;
    }
    if (isGraphBubbleUp(error) || leavesOutcomeUnknown(error)) {
      await settle({
        status: "unknown",
        outcome: `The call started, but no result came: ${redact(errorMessage(error))}`,
      });
      throw waitFor(key);
    }
    result = reply(request, errorText(error), "error");
  }
  const message = resultMessage(result);
  const output = noted(result, action);
  await settle({
    status: message?.status === "error" ? "failed" : "succeeded",
    stored: action.repeatable ? undefined : toTree({ output, writes } satisfies Stored),
    outcome: message?.text ?? "",
  });
  return output;
}

/** A paused tool's code runs again up to its `interrupt()`, so it is entered only once there is an answer. */
export async function resumeAction(call: GateCall, action: GateAction): Promise<ToolOutput> {
  const interrupts = ((await fromTree(action.stored)) ?? []) as Interrupt[];
  const isAnswered = interrupts.some(({ id = "" }) => Object.hasOwn(call.run.request.answers, id));
  if (action.repeatable || isAnswered) return runAction(call, action);
  throw waitFor(call.key, interrupts);
}

/** The action finished, but the graph did not get to keep its result. */
export async function replayAction(call: GateCall, action: GateAction): Promise<ToolOutput> {
  if (action.repeatable)
    return noted(await callTool(call, { args: action.args, actionId: action.id }), action);
  if (action.stored === null) {
    if (action.status === "failed") return reply(call.request, RULED_OUT_TEXT, "error");
    return noted(reply(call.request, CONFIRMED_TEXT, "success"), action);
  }
  const { output, writes } = (await fromTree(action.stored)) as Stored;
  if (writes.length > 0) getConfig().configurable?.[SEND_KEY](writes);
  return output;
}
