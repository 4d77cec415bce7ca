import { db, transaction } from "@/lib/infra/database";
import { apply } from "../ledger/ledger";

const CAUSE = "This was restored from a backup, and may have run after that was made.";

/**
 * What was approved when a backup was made has very likely run since, so a person must say before it runs
 * again. Gives the number of such actions.
 */
export async function doubtRestoredActions(): Promise<number> {
  // A paused call is entered again only after a new answer, unless its thread was about to run.
  const actions = await db().$queryRaw<{ id: string }[]>`
    SELECT a.id FROM actions a LEFT JOIN threads t ON t.id = a."threadId"
    WHERE NOT a.repeatable AND (a.status IN ('approved', 'running') OR (a.status = 'paused' AND t."dueAt" IS NOT NULL))
    ORDER BY a.position`;
  for (const { id } of actions)
    await transaction((tx) => apply(tx, id, { type: "abandon", cause: CAUSE, mayHaveStarted: true }));
  return actions.length;
}
