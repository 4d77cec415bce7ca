import { agents } from "@/lib/agent/registry";
import { db, transaction } from "@/lib/infra/database";
import { lockThread } from "../threads/find-thread";
import { wakeThread } from "../threads/wake-thread";
import { cancelActions } from "./cancel-actions";

/**
 * After a change of config, nobody should be asked to approve a call that can no longer run. A thread whose
 * tool looks different is woken, and the gate, which sees the real tool, cancels the action if it is.
 */
export async function reviewOutdatedActions(): Promise<void> {
  const kinds = await db().action.groupBy({
    by: ["agent", "subagentPath", "tool", "schemaHash"],
    where: { status: "pending" },
  });
  for (const { agent: name, subagentPath, tool, schemaHash } of kinds) {
    const agent = agents.get().get(name);
    const current = agent?.findTool(subagentPath, tool);
    if (current && (schemaHash === null || current.schemaHash === schemaHash)) continue;
    const actions = await db().action.findMany({
      where: { status: "pending", agent: name, tool, schemaHash, subagentPath: { equals: subagentPath } },
      select: { threadId: true },
      distinct: "threadId",
    });
    for (const { threadId } of actions) {
      await transaction(async (tx) => {
        const thread = await lockThread(tx, threadId);
        if (!thread || thread.stoppedAt) return;
        await wakeThread(tx, thread);
        if (!agent)
          await cancelActions(tx, thread, { cause: `The agent ${name} was removed from the config.` });
      });
    }
  }
}
