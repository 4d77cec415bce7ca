import type { ActionStatus, Terms } from "./action";
import type { AuditEntryView, Receipt } from "./audit";
import type { Json } from "./json";
import { plural } from "./text";

/** What a receipt's entries come to. */
export type Story = {
  summary: string;
  tool: string;
  agent: string;
  status: ActionStatus;
  terms: Terms | undefined;
  proposal: AuditEntryView | undefined;
  /** Decisions, and what people said of an unknown outcome. */
  decisions: AuditEntryView[];
  /** The arguments of its latest start. Undefined if it never started. */
  ranWith: Json | undefined;
  result: string | undefined;
};

function statusAfter({ type, details }: AuditEntryView): ActionStatus {
  if (type === "action.proposed")
    return (details.terms as Terms | undefined)?.approvals === 0 ? "approved" : "pending";
  if (type === "action.decided") return details.status as ActionStatus;
  if (type === "action.resolved")
    return details.outcome === "retry" ? "approved" : (details.outcome as ActionStatus);
  return type === "action.started" ? "running" : (type.replace("action.", "") as ActionStatus);
}

export function storyOf({ entries }: Receipt): Story {
  const proposal = entries.find(({ type }) => type === "action.proposed");
  const { summary = "An action", tool = "", agent = "", subagentPath = [], terms } = proposal?.details ?? {};
  const last = entries.at(-1);
  const result =
    last?.actor && last.type !== "action.cancelled"
      ? undefined
      : (last?.details.outcome ?? last?.details.cause);
  return {
    summary: String(summary),
    tool: String(tool),
    agent: [agent, subagentPath].flat().join(" › "),
    status: last ? statusAfter(last) : "pending",
    terms: terms as Terms | undefined,
    proposal,
    decisions: entries.filter(({ type }) => type === "action.decided" || type === "action.resolved"),
    ranWith: entries.findLast(({ type }) => type === "action.started")?.details.args,
    result: typeof result === "string" ? result : undefined,
  };
}

export function describeTerms({ approvals, reviewers = [], selfApproval }: Terms): string {
  if (approvals === 0) return "Its rule let it through without asking anyone.";
  const from = reviewers.map((list) => list.join(" or ")).join(", and also ");
  return `Its rule asked for ${plural(approvals, "approval")}${from && ` from ${from}`}${selfApproval ? "" : ", not the requester's own"}.`;
}
