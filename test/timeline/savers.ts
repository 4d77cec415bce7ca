import { randomUUID } from "node:crypto";
import { HistorySaver } from "@/lib/agent/history/history-saver";
import { mergeStatements } from "@/lib/agent/history/merge-statements";
import { database } from "@/lib/infra/database";

/** Our checkpointer on its own, committing each write in order as a run's journal does. */
export function ourSaver(familyId = randomUUID()) {
  const { pool } = database.get();
  let last = Promise.resolve();
  return new HistorySaver(pool, familyId, (statements) => {
    last = last.then(async () => {
      for (const { sql, values } of mergeStatements(await statements)) await pool.query(sql, values);
    });
    return last;
  });
}
