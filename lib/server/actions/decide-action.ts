import type { z } from "zod";
import { jsonSchemaErrors } from "@/lib/agent/gate/json-schema";
import {
  type ActionStatus,
  type ActionView,
  type DecisionInput,
  decisionSchema,
  votesOn,
  whyForbidden,
} from "@/lib/domain/action";
import { AppError, describeFields, parseInput } from "@/lib/domain/errors";
import { fromJsonText, type Json, type JsonObject, toJsonText } from "@/lib/domain/json";
import type { Actor } from "@/lib/domain/people";
import { databaseNow, db, transaction } from "@/lib/infra/database";
import { announce } from "@/lib/infra/events";
import { appendAudit } from "../audit/append-audit";
import { lockThread } from "../threads/find-thread";
import { wakeThread } from "../threads/wake-thread";
import { type ActionRow, currentArgs, findAction, subjectOf } from "./action-rows";
import { toActionView, whyUnavailable } from "./action-views";
import { alreadySettled } from "./already-settled";
import { moveAction } from "./move-action";
import { validArgs } from "./valid-args";

type Decision = z.output<typeof decisionSchema>;

function assertOpenTo(actor: Actor, row: ActionRow, { type, revision }: Decision): void {
  const subject = subjectOf(row);
  const forbidden = whyForbidden(actor, subject, type);
  if (forbidden) throw new AppError("forbidden", forbidden);
  if (row.status !== "pending") throw alreadySettled(row);
  const allowed = subject.terms.allowedDecisions;
  if (!allowed.includes(type))
    throw new AppError("invalid", `This action allows only: ${allowed.join(", ")}.`);
  if (revision !== row.revision) {
    const editor = row.decisions.findLast((decision) => decision.type === "edit")?.user.name;
    const cause = editor ? `${editor} edited this, and it is now at` : "This is at";
    throw new AppError("conflict", `${cause} revision ${row.revision}. Look at that revision, then decide.`);
  }
  const unavailable = whyUnavailable(actor, row, type);
  if (unavailable) throw new AppError("conflict", unavailable);
}

/** The reason, response or answer, if there is one. */
function replyOf(row: ActionRow, decision: Decision): Json | undefined {
  if (decision.type !== "respond") return decision.message?.trim() ? decision.message : undefined;
  const reply = decision.value === undefined ? (decision.message ?? "") : decision.value;
  const fields =
    row.kind === "question" && row.schema ? jsonSchemaErrors(reply, fromJsonText(row.schema)) : [];
  if (fields.length > 0) throw new AppError("invalid", describeFields(fields), fields);
  return reply;
}

function statusAfter(row: ActionRow, type: Decision["type"], revision: number): ActionStatus {
  if (type === "reject") return "rejected";
  if (type === "respond") return "responded";
  const votes = votesOn(row.decisions, revision).length + 1;
  return votes >= subjectOf(row).terms.approvals ? "approved" : "pending";
}

/** The decision, its audit entry and the job that wakes the thread commit together. */
export async function decideAction(
  actor: Actor,
  input: { actionId: string; decision: DecisionInput },
): Promise<ActionView> {
  const seen = await findAction(db(), actor, input.actionId);
  const decision = parseInput(decisionSchema, input.decision);
  assertOpenTo(actor, seen, decision);
  const { type } = decision;
  const edit: JsonObject | undefined = type === "edit" ? await validArgs(seen, decision.args) : undefined;
  const editedArgs = edit && toJsonText(edit);
  const reply = replyOf(seen, decision);
  const value = reply === undefined ? undefined : toJsonText(reply);

  await transaction(async (tx) => {
    const thread = await lockThread(tx, seen.threadId);
    const row = await findAction(tx, actor, seen.id);
    if (!thread) throw new AppError("not_found", "There is no such action.");
    assertOpenTo(actor, row, decision);
    if (row.expiresAt && row.expiresAt <= (await databaseNow(tx))) {
      throw alreadySettled({ ...row, status: "expired" });
    }
    const revision = edit ? row.revision + 1 : row.revision;
    const status = statusAfter(row, type, revision);
    await tx.decision.createMany({
      data: { actionId: row.id, userId: actor.id, type, revision, args: editedArgs, value },
    });
    if (status === "pending")
      await tx.action.updateMany({ where: { id: row.id }, data: { revision, editedArgs } });
    else {
      const stored = status === "approved" ? undefined : value;
      await moveAction(tx, row.id, status, { revision, editedArgs, stored });
      await wakeThread(tx, thread);
    }
    await announce(tx, "action", thread);
    await appendAudit(tx, {
      type: "action.decided",
      actor,
      threadId: thread.id,
      actionId: row.id,
      details: {
        tool: row.tool,
        summary: row.summary,
        ...(revision > 1 && { edited: true }),
        decision: type,
        revision,
        status,
        argsSeen: currentArgs(row),
        ...(edit && { args: edit }),
        ...(reply !== undefined && { value: reply }),
      },
    });
  });
  return toActionView(actor, await findAction(db(), actor, seen.id));
}
