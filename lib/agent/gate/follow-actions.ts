import type { ActionStatus } from "@/lib/domain/action";
import { describeFields } from "@/lib/domain/errors";
import { jsonEqual } from "@/lib/domain/json";
import type { ToolOutput } from "../run/run-context";
import type { CallActions, GateAction } from "../run/run-contract";
import { type GateCall, TASK_TOOL } from "./call-tool";
import { waitFor } from "./gate-interrupt";
import * as replies from "./replies";
import { awaitAnswer, type Grant, replayAction, runActions } from "./run-action";

const { reply } = replies;

/** Where one entry into a tool has several actions, the first of these says what became of it. */
const LEADING: ActionStatus[] = [
  "running",
  "unknown",
  "succeeded",
  "failed",
  "cancelled",
  "rejected",
  "responded",
  "expired",
  "pending",
  "paused",
];

/** A call that a new message overtook. */
export async function cancelledReply(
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

/** What the tool would get today, if that is what was signed. Otherwise the action is changed. */
async function signedValue(call: GateCall, own: GateAction): Promise<Grant["signed"] | "changed"> {
  const { store } = call.run.request;
  async function cancel(cause: string): Promise<"changed"> {
    await store.cancel(own, cause).catch(call.run.fail);
    return "changed";
  }
  const checked = await call.contract?.check(own.input ?? own.args);
  if (!checked?.ok)
    return cancel(`The tool no longer accepts these arguments. ${describeFields(checked?.fields ?? [])}`);
  const { args, input, parsed } = checked;
  const isSame = jsonEqual(args, own.args);
  if (own.status === "paused")
    return isSame ? parsed : cancel("The tool would now get other values than those that it started with.");
  if (isSame && own.judged) return parsed;
  const draft = { args, input, ...(await call.judge({ args, input })) };
  return (await store.revise(own, draft).catch(call.run.fail)) ? "changed" : parsed;
}

/** The approvals that the tool gets from its `interrupt()` if it is entered now. */
function dueTo({ run }: GateCall, asked: GateAction[]): GateAction[] {
  return asked.filter(({ id, everStarted }) => everStarted || run.delivered.granted.includes(id));
}

export function leadOf(call: GateCall, { own, asked }: CallActions): GateAction | undefined {
  const started = [own ?? [], asked.filter(({ everStarted }) => everStarted)].flat();
  const [first] = LEADING.flatMap((status) => started.filter((action) => action.status === status));
  return first ?? own ?? dueTo(call, asked).map((one) => ({ ...one, status: "approved" as const }))[0];
}

/** Does what the rows say, whatever the rule now says and whatever arguments the request now has. */
export async function followActions(
  call: GateCall,
  { own, asked }: CallActions,
  lead: GateAction,
): Promise<ToolOutput | "changed"> {
  const { request } = call;
  switch (lead.status) {
    case "pending":
    case "unknown":
    case "running":
      throw waitFor(call.key);
    case "approved":
    case "paused": {
      if (lead.status === "paused") await awaitAnswer(call, lead);
      const signed = own && (await signedValue(call, own));
      return signed === "changed" ? signed : runActions(call, { own, asked: dueTo(call, asked), signed });
    }
    case "succeeded":
    case "failed":
      return replayAction(call, lead, { own, asked });
    case "rejected":
      return reply(request, replies.rejectedText(lead), "error");
    case "responded":
      return reply(request, replies.respondedText(lead), "success");
    case "expired":
      return reply(request, replies.EXPIRED_TEXT, "error");
    case "cancelled":
      return cancelledReply(call, true, lead);
  }
}
