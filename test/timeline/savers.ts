import { randomUUID } from "node:crypto";
import { HistorySaver, historyParts } from "@/lib/agent/history/history-saver";
import { commit, database } from "@/lib/infra/database";

/** Our checkpointer on its own, committing each write in order as a run's journal does. */
export function ourSaver(familyId = randomUUID()) {
  const { pool } = database.get();
  let last = Promise.resolve();
  return new HistorySaver(pool, familyId, (rows) => {
    last = last.then(async () => commit(historyParts([await rows])));
    return last;
  });
}
