import { randomUUID } from "node:crypto";
import { Command } from "@langchain/langgraph";
import { PostgresSaver } from "@langchain/langgraph-checkpoint-postgres";
import { createDeepAgent } from "deepagents";
import pg from "pg";
import { DATABASE_SIZE, type Side, workload } from "./workload";

/** `createDeepAgent` on a plain `PostgresSaver`. */
export async function openStock(url: string): Promise<Side> {
  const pool = new pg.Pool({ connectionString: url });
  const checkpointer = new PostgresSaver(pool);
  await checkpointer.setup();
  let paidAt = 0;
  const agent = createDeepAgent({ ...workload(() => (paidAt = performance.now())), checkpointer });
  const on = (thread_id: string) => ({ configurable: { thread_id }, durability: "sync" as const });
  const send = (threadId: string, content: string): Promise<unknown> =>
    agent.invoke({ messages: [{ role: "user", content }] }, on(threadId));
  return {
    async turn(threadId = randomUUID()) {
      await send(threadId, "look");
      return threadId;
    },
    async decisionToStart(threadId) {
      await send(threadId, "pay");
      const sentAt = performance.now();
      await agent.invoke(new Command({ resume: { decisions: [{ type: "approve" }] } }), on(threadId));
      return paidAt - sentAt;
    },
    async newestPage(threadId) {
      for await (const _state of agent.graph.getStateHistory(on(threadId), { limit: 20 }));
    },
    bytesOnDisk: async () => (await pool.query(DATABASE_SIZE)).rows[0].size,
    close: () => pool.end(),
  };
}
