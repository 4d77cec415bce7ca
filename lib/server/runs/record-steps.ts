import type { StepChange } from "@/lib/agent/run/run-contract";
import type { Frontier } from "@/lib/domain/frontier";
import { fromJsonText, toJsonText } from "@/lib/domain/json";
import type { ModelBody, ToolResult } from "@/lib/domain/step";
import type { Transaction } from "@/lib/infra/database";
import type { Prisma, Thread } from "@/lib/infra/generated/client";
import { rewriterOfSubagent } from "../forks/rewrites";

const NO_RESULT = toJsonText({ text: "This call did not finish.", isError: true } satisfies ToolResult);

/** Says whether there were any. */
export async function closeOpenCalls(
  tx: Transaction,
  threadId: string,
  closedSeq: number,
  pin: Frontier,
): Promise<boolean> {
  const { count } = await tx.step.updateMany({
    where: { threadId, closedSeq: null, kind: "tool", seq: { lt: closedSeq } },
    data: { closedSeq, pin, result: NO_RESULT, finishedAt: new Date() },
  });
  return count > 0;
}

/** What middleware makes of a reply that a person rewrote is still theirs. */
async function reviseReply(
  tx: Transaction,
  threadId: string,
  { id, body }: { id: string; body: ModelBody },
): Promise<void> {
  const step = await tx.step.findFirst({ where: { threadId, id }, select: { body: true } });
  const editedBy = step ? fromJsonText<ModelBody>(step.body).editedBy : undefined;
  await tx.step.updateMany({ where: { threadId, id }, data: { body: toJsonText({ ...body, editedBy }) } });
}

/** Safe to repeat. */
export async function recordSteps(tx: Transaction, thread: Thread, changes: StepChange[]): Promise<void> {
  const { id: threadId } = thread;
  const now = new Date();
  const opened = new Map<string, Prisma.StepCreateManyInput>();
  const updates: (() => Promise<unknown>)[] = [];
  for (const change of changes) {
    if (change.type === "open") {
      const { type: _type, body, ...step } = change;
      const usage = "usage" in body ? (body.usage ?? undefined) : undefined;
      if (!opened.has(step.id))
        opened.set(step.id, { ...step, threadId, body: toJsonText(body), usage, createdAt: now });
    } else if (change.type === "revise") {
      updates.push(() => reviseReply(tx, threadId, change));
    } else if (change.type === "closeRest") {
      updates.push(() => closeOpenCalls(tx, threadId, change.closedSeq, change.pin));
    } else {
      const { id, closedSeq, pin, startedAt } = change;
      const editedBy = change.result && (await rewriterOfSubagent(tx, thread, id));
      const result = editedBy ? { ...change.result, editedBy } : change.result;
      const data = { closedSeq, pin, startedAt, finishedAt: now, result: result && toJsonText(result) };
      const unsaved = opened.get(id);
      if (unsaved) Object.assign(unsaved, data);
      else updates.push(() => tx.step.updateMany({ where: { threadId, id, closedSeq: null }, data }));
    }
  }
  if (opened.size > 0) await tx.step.createMany({ data: [...opened.values()], skipDuplicates: true });
  for (const update of updates) await update();
}
