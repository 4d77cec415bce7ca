import { getConfig, type Interrupt, isGraphBubbleUp, isGraphInterrupt } from "@langchain/langgraph";
import { causesOf, errorMessage } from "@/lib/domain/errors";
import { outcomeOfError } from "@/lib/domain/tool-error";
import { redact } from "@/lib/infra/redact";
import { fromTree, toTree } from "../history/tree";
import type { ToolOutput } from "../run/run-context";
import { type CallActions, type GateAction, type Report, RunHalted } from "../run/run-contract";
import { type CallOptions, callTool, type GateCall, SEND_KEY, type StateWrite, TASK_TOOL } from "./call-tool";
import { waitFor } from "./gate-interrupt";
import type { Granted } from "./permit";
import {
  CONFIRMED_TEXT,
  partlyDoneText,
  RULED_OUT_TEXT,
  reply,
  resultMessage,
  withEditNote,
} from "./replies";
import { errorText } from "./tool-errors";

type Stored = { output: ToolOutput; writes: StateWrite[] };

/** What lets a tool be entered: the call's own action, and the approvals that it asked for and is about to get. */
export type Grant = { own: GateAction | undefined; asked: GateAction[]; signed: Granted["signed"] };

const noted = (output: ToolOutput, own: GateAction | undefined): ToolOutput =>
  own?.edited ? withEditNote(output, own.args) : output;

const optionsOf = (own: GateAction | undefined): CallOptions =>
  own ? { args: structuredClone(own.input ?? own.args), actionId: own.id } : {};

/** An error that only repeats the abort says nothing that the record lacks. */
const isEcho = (error: unknown, { aborted, reason }: AbortSignal): boolean =>
  aborted && causesOf(error).some((cause) => cause === reason || cause.name === "AbortError");

/**
 * Claims the actions and runs their tool. They are `running` from before it starts until after it ends. It
 * reports even if the run has been stopped meanwhile, since the result is then all that can settle them.
 */
export async function runActions(call: GateCall, { own, asked, signed }: Grant): Promise<ToolOutput> {
  const { run, key, request, site } = call;
  const actions = own ? [own, ...asked] : asked;
  const claim = await run.request.store.claim(actions).catch(run.fail);
  // The next run reads why.
  if (!claim) throw waitFor(key);
  async function report(told: Report): Promise<void> {
    await claim?.report(told).catch(run.fail);
    run.signal.throwIfAborted();
  }
  const writes: StateWrite[] = [];
  const onWrites = (sent: StateWrite[]): number =>
    writes.push(...sent.filter(([name]) => !name.startsWith("__")));

  let result: ToolOutput;
  try {
    result = await callTool(call, { ...optionsOf(own), granted: { signed }, onWrites });
  } catch (error) {
    if (isEcho(error, run.signal)) throw error;
    // The loss of the thread says nothing of the effect either.
    if (causesOf(error).some((cause) => cause instanceof RunHalted)) return run.fail(error);
    if (isGraphInterrupt(error)) {
      await report({ status: "paused", stored: toTree(error.interrupts) });
      throw waitFor(key, error.interrupts);
    }
    if (site.tool === TASK_TOOL) {
      await report({ status: "paused" });
      throw error;
    }
    if (isGraphBubbleUp(error) || outcomeOfError(error, run.signal) === "unknown") {
      const outcome = `The call started, but no result came: ${redact(errorMessage(error))}`;
      await report({ status: "unknown", outcome });
      throw waitFor(key);
    }
    result = reply(request, errorText(error), "error");
  }
  const message = resultMessage(result);
  const output = noted(result, own);
  await report({
    status: message?.status === "error" ? "failed" : "succeeded",
    stored: own?.repeatable ? undefined : toTree({ output, writes } satisfies Stored),
    outcome: message?.text ?? "",
  });
  return output;
}

/** A paused tool's code runs again up to its `interrupt()`, so it is entered only once there is an answer. */
export async function awaitAnswer({ run, key }: GateCall, paused: GateAction): Promise<void> {
  const interrupts = ((await fromTree(paused.stored)) ?? []) as Interrupt[];
  const isAnswered = interrupts.some(({ id = "" }) => Object.hasOwn(run.delivered.answers, id));
  if (!paused.repeatable && !isAnswered) throw waitFor(key, interrupts);
}

/** The action finished, but the graph did not get to keep its result. */
export async function replayAction(
  call: GateCall,
  finished: GateAction,
  { own, asked }: CallActions,
): Promise<ToolOutput> {
  if (finished.repeatable) return noted(await callTool(call, optionsOf(own)), own);
  if (finished.stored === null) {
    const found = [own ?? [], asked]
      .flat()
      .filter(({ status }) => status === "succeeded" || status === "failed");
    if (found.some(({ status }) => status !== finished.status))
      return reply(call.request, partlyDoneText(found), "error");
    if (finished.status === "failed") return reply(call.request, RULED_OUT_TEXT, "error");
    return noted(reply(call.request, CONFIRMED_TEXT, "success"), own);
  }
  const { output, writes } = (await fromTree(finished.stored)) as Stored;
  if (writes.length > 0) getConfig().configurable?.[SEND_KEY](writes);
  return output;
}
