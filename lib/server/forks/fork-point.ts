import { editWrite } from "@/lib/agent/history/edit-write";
import type { Statement } from "@/lib/agent/run/run-contract";
import { AppError } from "@/lib/domain/errors";
import type { Frontier } from "@/lib/domain/frontier";
import { db } from "@/lib/infra/database";
import type { Step, Thread } from "@/lib/infra/generated/client";
import { stepSources } from "../steps/lineage";
import { readSteps } from "../steps/read-steps";

/** The step that closed last before the given tick, wherever the thread has it from. */
export async function lastClosedBefore(thread: Thread, tick: number | undefined): Promise<Step | undefined> {
  for (const source of stepSources(thread).reverse()) {
    const step = await db().step.findFirst({
      where: { AND: [source, { closedSeq: { not: null, lt: tick } }] },
      orderBy: { closedSeq: "desc" },
    });
    if (step) return step;
  }
}

/** The last step after which this one was still all to come. For a subagent's call, that is before its first step. */
export async function stepBefore(thread: Thread, step: Step): Promise<Step | undefined> {
  const where = { parentId: step.id, seq: { gt: step.seq, lt: step.closedSeq ?? undefined } };
  const [firstInside] = step.kind === "tool" ? await readSteps(thread, { where, order: "asc", take: 1 }) : [];
  return lastClosedBefore(thread, firstInside?.seq ?? step.closedSeq ?? undefined);
}

/** The write that stands in, in a fork, for that of a reply or a tool's result. */
export async function editedWrite(
  thread: Thread,
  step: Step,
  text: string,
  forkId: string,
): Promise<Statement[]> {
  const { familyId, agent } = thread;
  const moment = {
    familyId,
    agent,
    threadId: step.threadId,
    namespace: step.namespace,
    pin: (step.pin ?? {}) as Frontier,
  };
  const statements = await editWrite(moment, step.id, text, forkId);
  if (statements.length === 0) throw new AppError("invalid", "This call has no result to edit.");
  return statements;
}
