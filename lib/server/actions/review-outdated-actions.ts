import { agents } from "@/lib/agent/registry";
import { fromJsonText } from "@/lib/domain/json";
import { db, type Transaction, transaction } from "@/lib/infra/database";
import { apply, applyToThread } from "../ledger/ledger";
import { isRequestAsQuestion } from "../runs/answers";
import { lockThread } from "../threads/find-thread";
import { wakeThread } from "../threads/wake-thread";

async function lookAgain(
  threadId: string | null,
  first: (tx: Transaction, id: string) => unknown,
): Promise<void> {
  await transaction(async (tx) => {
    const thread = threadId && (await lockThread(tx, threadId));
    if (!thread || thread.stoppedAt) return;
    await wakeThread(tx, thread);
    await first(tx, thread.id);
  });
}

/** The woken thread asks again, and gets an approval in the question's place. */
async function reviewQuestions(): Promise<void> {
  const questions = await db().revision.findMany({
    where: { action: { status: "pending", kind: "question" } },
    select: { actionId: true, args: true, action: { select: { threadId: true } } },
  });
  const cause = "This asks for an approval, so it has gone to the reviewers.";
  for (const { actionId, args, action } of questions) {
    if (isRequestAsQuestion(fromJsonText(args)))
      await lookAgain(action.threadId, (tx) => apply(tx, actionId, { type: "cancel", cause }));
  }
}

/**
 * After a change of config, nobody should be asked to approve a call that can no longer run. A thread whose
 * tool looks different is woken, and the gate, which sees the real tool, cancels the action if it is.
 */
export async function reviewOutdatedActions(): Promise<void> {
  await reviewQuestions();
  const kinds = await db().action.groupBy({
    by: ["kind", "agent", "subagentPath", "tool", "schemaHash"],
    where: { status: "pending" },
  });
  for (const { kind, agent: name, subagentPath, tool, schemaHash } of kinds) {
    const agent = agents.get().get(name);
    const current = agent?.findTool(subagentPath, tool);
    // What code asked approval for with `interrupt()` need not be a tool of the agent's.
    if (agent && kind === "approval" && schemaHash === null) continue;
    if (current && (schemaHash === null || current.schemaHash === schemaHash)) continue;
    const actions = await db().action.findMany({
      where: { status: "pending", agent: name, tool, schemaHash, subagentPath: { equals: subagentPath } },
      select: { threadId: true },
      distinct: "threadId",
    });
    const cause = `The agent ${name} was removed from the config.`;
    for (const { threadId } of actions)
      await lookAgain(threadId, (tx, id) => agent ?? applyToThread(tx, id, { type: "cancel", cause }));
  }
}
