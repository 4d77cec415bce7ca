import type { Proposal, Question } from "@/lib/agent/run/run-contract";
import type { Terms } from "@/lib/domain/action";
import { fromJsonText, toJsonText } from "@/lib/domain/json";
import type { UserBody } from "@/lib/domain/step";
import { storable } from "@/lib/domain/text";
import { databaseNow, type Transaction } from "@/lib/infra/database";
import { announce } from "@/lib/infra/events";
import type { Action } from "@/lib/infra/generated/client";
import { newId } from "@/lib/infra/hash";
import { appendAudit } from "../audit/append-audit";
import { lineageOf, stepSources } from "../steps/lineage";
import type { Lease } from "./lease";

const QUESTION_TERMS: Terms = {
  allowedDecisions: ["respond"],
  approvals: 1,
  reviewers: [],
  selfApproval: true,
  rejectReasons: [],
};

/** Otherwise a person could approve their own request as soon as someone else forked the thread. */
async function withAuthor(tx: Transaction, thread: Lease["thread"], terms: Terms): Promise<Terms> {
  if (terms.selfApproval || lineageOf(thread).length === 0) return terms;
  const message = await tx.step.findFirst({
    where: { kind: "user", parentId: null, OR: stepSources(thread) },
    orderBy: { seq: "desc" },
    select: { body: true },
  });
  const author = message && fromJsonText<UserBody>(message.body).author;
  return author ? { ...terms, authorId: author.id } : terms;
}

/** Makes the row for a gated call or a question, unless its key has one already. */
export async function openAction(tx: Transaction, lease: Lease, given: Proposal | Question): Promise<Action> {
  const { id: threadId, agent, requesterId } = lease.thread;
  const { key, tool, subagentPath, stepId, batchId, summary, args, schema } = given;
  const existing = await tx.action.findUnique({ where: { threadId_key: { threadId, key } } });
  if (existing) return existing;

  const call = "terms" in given ? given : undefined;
  const terms = call ? await withAuthor(tx, lease.thread, call.terms) : QUESTION_TERMS;
  const expiresAt = call?.expiresInMs ? new Date((await databaseNow(tx)).getTime() + call.expiresInMs) : null;
  const action = await tx.action.create({
    data: {
      id: newId(),
      kind: call ? "approval" : "question",
      status: terms.approvals === 0 ? "approved" : "pending",
      decidedAt: terms.approvals === 0 ? new Date() : null,
      tool: storable(tool),
      proposedArgs: toJsonText(args),
      schema: schema && toJsonText(schema),
      schemaHash: call?.schemaHash,
      repeatable: call?.repeatable,
      files: call?.files && toJsonText(call.files),
      ...{ threadId, key, agent, subagentPath, stepId, batchId, requesterId, summary, terms, expiresAt },
    },
  });
  await tx.thread.updateMany({ where: { id: threadId, hasActions: false }, data: { hasActions: true } });
  lease.thread = { ...lease.thread, hasActions: true };
  await announce(tx, "action", lease.thread);
  await appendAudit(tx, {
    type: "action.proposed",
    threadId,
    actionId: action.id,
    details: {
      ...{ kind: action.kind, agent, subagentPath, tool, summary, args, requesterId, terms },
      expiresAt: expiresAt?.toISOString() ?? null,
    },
  });
  return action;
}
