import { type ActionView, RESOLUTIONS, votesOn, whyForbidden } from "@/lib/domain/action";
import { fromJsonText, fromOptionalJsonText, type JsonObject } from "@/lib/domain/json";
import type { Actor } from "@/lib/domain/people";
import { db } from "@/lib/infra/database";
import type { Prisma } from "@/lib/infra/generated/client";
import { ACTION_ROW, type ActionRow, currentArgs, subjectOf } from "./action-rows";

/** Why nobody, or just this person, can make an otherwise permitted choice now. */
export function whyUnavailable(
  actor: Actor,
  row: ActionRow,
  choice: ActionView["offered"][number],
): string | undefined {
  if (choice === "approve" && votesOn(row.decisions, row.revision).some((vote) => vote.userId === actor.id)) {
    return `You have already approved this, ${actor.name}. Someone else must too.`;
  }
  if (choice === "retry" && row.thread.stoppedAt) {
    return "The run was stopped. To run this again, retry the thread first.";
  }
}

function offer(actor: Actor, row: ActionRow): Pick<ActionView, "offered" | "restriction"> {
  const subject = subjectOf(row);
  const open = { pending: subject.terms.allowedDecisions, unknown: RESOLUTIONS };
  const choices = row.status === "pending" || row.status === "unknown" ? open[row.status] : [];
  const reasons = choices.map((c) => whyForbidden(actor, subject, c) ?? whyUnavailable(actor, row, c));
  return { offered: choices.filter((_, i) => !reasons[i]), restriction: reasons.find(Boolean) ?? null };
}

export function toActionView(actor: Actor, row: ActionRow): ActionView {
  const { terms } = subjectOf(row);
  const proposedArgs = fromJsonText<JsonObject>(row.proposedArgs);
  const args = row.editedArgs === null ? proposedArgs : currentArgs(row);
  return {
    id: row.id,
    threadId: row.threadId,
    stepId: row.stepId,
    batchId: row.batchId,
    kind: row.kind,
    status: row.status,
    agent: row.agent,
    subagentPath: row.subagentPath,
    tool: row.tool,
    summary: row.summary,
    requester: row.requester,
    proposedArgs,
    currentArgs: args,
    executedArgs: row.startedAt ? args : null,
    revision: row.revision,
    schema: fromOptionalJsonText<JsonObject>(row.schema),
    allowedDecisions: terms.allowedDecisions,
    approvalsNeeded: terms.approvals,
    rejectReasons: terms.rejectReasons,
    decisions: row.decisions.map((decision) => ({
      type: decision.type,
      by: decision.user,
      revision: decision.revision,
      args: fromOptionalJsonText<JsonObject>(decision.args),
      value: fromOptionalJsonText(decision.value),
      at: decision.createdAt.toISOString(),
    })),
    outcome: fromOptionalJsonText<string>(row.outcome),
    ...offer(actor, row),
    createdAt: row.createdAt.toISOString(),
    expiresAt: row.expiresAt?.toISOString() ?? null,
    decidedAt: row.decidedAt?.toISOString() ?? null,
    startedAt: row.startedAt?.toISOString() ?? null,
    finishedAt: row.finishedAt?.toISOString() ?? null,
  };
}

/** The query must already be limited to what the actor may read. */
export async function actionViews(
  actor: Actor,
  query: Pick<Prisma.ActionFindManyArgs, "where" | "orderBy" | "take">,
): Promise<ActionView[]> {
  const rows = await db().action.findMany({ ...ACTION_ROW, ...query });
  return rows.map((row) => toActionView(actor, row));
}
