import type { Answers } from "@/lib/agent/run/run-contract";
import {
  type RequestAnswer,
  readApprovalRequest,
  requestKey,
  toResumeValue,
} from "@/lib/domain/approval-request";
import { fromOptionalJsonText, type Json, type JsonObject } from "@/lib/domain/json";
import { sql, type Transaction } from "@/lib/infra/database";
import type { Thread } from "@/lib/infra/generated/client";
import { newId } from "@/lib/infra/hash";
import { type ActionRow, currentArgs, readActions, requestOf } from "../ledger/action-row";
import { apply } from "../ledger/ledger";

const EXPIRED = "This expired before anyone approved it.";
const FOUND = {
  succeeded: "A reviewer confirmed that this has already been done.",
  failed: "This was interrupted, and a reviewer confirmed that it had no effect.",
};
const HANDED_OVER = "The approval was handed to the code that asked for it, which does not report back.";

/** Format 1 took a request for approval to be a question, which its requester could answer. */
export function isRequestAsQuestion(args: JsonObject): boolean {
  return readApprovalRequest(Array.isArray(args.question) ? args.question : args) !== undefined;
}

function answerOf(row: ActionRow): RequestAnswer | undefined {
  const { status, tool, edited, stored } = row;
  if (status === "approved" || status === "paused")
    return { type: edited ? "edit" : "approve", tool, args: currentArgs(row) };
  if (status === "rejected" || status === "responded")
    return { type: status === "rejected" ? "reject" : "respond", message: fromOptionalJsonText(stored) };
  if (status === "expired") return { type: "reject", message: EXPIRED };
  // After a restore. For a tool, the gate says this in its place.
  if ((status === "succeeded" || status === "failed") && !row.callKey)
    return { type: "reject", message: FOUND[status] };
}

/** No gate stands between an answer and middleware, so its approval is spent as it is handed over. */
async function spend(tx: Transaction, row: ActionRow, by: string): Promise<RequestAnswer | undefined> {
  const claimId = newId();
  const { status } = await apply(row, { type: "claim", claimId, by, args: currentArgs(row) }, { tx });
  if (status !== "running") return answerOf({ ...row, status });
  await apply(
    row,
    { type: "report", claimId, status: "succeeded", outcome: HANDED_OVER, freesKey: true },
    { tx },
  );
  return answerOf(row);
}

/** What the `interrupt()` with these actions returns. A request has no answer until each of its calls has. */
async function resumeValue(tx: Transaction, rows: ActionRow[], by: string): Promise<Json | undefined> {
  const request = rows[0] && requestOf(rows[0]);
  if (!request || rows.length < request.count || !rows.every(answerOf)) return;
  const answers: RequestAnswer[] = [];
  for (const row of rows) {
    const answer = row.status === "approved" && !row.callKey ? await spend(tx, row, by) : answerOf(row);
    if (!answer) return;
    answers.push(answer);
  }
  return toResumeValue(request.shape, answers);
}

/** The answers to a locked thread's interrupts, for the run that is about to deliver them. */
export async function takeAnswers(tx: Transaction, thread: Thread, ids: string[]): Promise<Answers> {
  const taken: Answers = { answers: {}, granted: [] };
  const where = sql`a."threadId" = ${thread.id} AND split_part(a.key, '#', 1) = ANY(${ids}::text[])`;
  const rows = await readActions(where, { tx, withStored: true });
  const byKey = new Map(rows.map((row) => [row.key, row]));
  for (const id of ids) {
    const question = byKey.get(id);
    if (question?.status === "responded" && !isRequestAsQuestion(currentArgs(question))) {
      taken.answers[id] = fromOptionalJsonText(question.stored);
      continue;
    }
    const calls = rows.flatMap((_, index) => byKey.get(requestKey(id, index)) ?? []);
    const value = await resumeValue(tx, calls, thread.workerId ?? "");
    if (value === undefined) continue;
    taken.answers[id] = value;
    taken.granted.push(...calls.filter((row) => row.status === "approved").map((row) => row.id));
  }
  return taken;
}
