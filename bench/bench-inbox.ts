import { database } from "@/lib/infra/database";
import { listQueue } from "@/lib/server/actions/queue";
import { TOKEN_ADMIN as actor } from "@/lib/server/users/people";
import { createDatabase } from "@/test/harness/postgres";
import { openOurs } from "./history/ours";
import { median, ms, printTable, timed, times, verdict } from "./measure";

const ROUNDS = 200;

/** Copies the one real action. A tenth are pending, but never too few to fill the first page. */
async function fillTo(total: number): Promise<void> {
  const { pool } = database.get();
  await pool.query(
    `INSERT INTO actions (id, key, status, "decidedAt", "threadId", kind, agent, "subagentPath", tool, "requesterId", "ownerId", summary)
     SELECT 'a' || n, 'k' || n, (CASE WHEN is_pending THEN 'pending' ELSE 'succeeded' END)::"ActionStatus",
       CASE WHEN NOT is_pending THEN now() END, "threadId", kind, agent, "subagentPath", tool, "requesterId", "ownerId", summary
     FROM (SELECT * FROM actions ORDER BY position LIMIT 1) original, generate_series((SELECT count(*)::int + 1 FROM actions), $1) n,
       LATERAL (SELECT n BETWEEN 41 AND 100 OR (n > 600 AND n % 10 = 0) AS is_pending) choice`,
    [total],
  );
  await pool.query("VACUUM ANALYZE actions");
}

async function firstPage(): Promise<{ ms: number; pending: number }> {
  const samples: number[] = [];
  for (let round = 0; round < 2 * ROUNDS; round++) samples.push(await timed(() => listQueue(actor)));
  return { ms: median(samples.slice(ROUNDS)), pending: (await listQueue(actor)).total };
}

export async function benchInbox(serverUrl: string): Promise<void> {
  const ours = await openOurs(await createDatabase(serverUrl));
  await ours.decisionToStart(await ours.turn());
  await fillTo(100);
  const few = await firstPage();
  await fillTo(100_000);
  const many = await firstPage();
  await ours.close();
  const ratio = many.ms / few.ms;
  printTable([
    [
      "First inbox page",
      `100 actions, ${few.pending} pending`,
      `100,000 actions, ${many.pending.toLocaleString("en")} pending`,
      "Target",
      "Measured",
      "",
    ],
    ["Median", ms(few.ms), ms(many.ms), "at most 2×", times(ratio), verdict(ratio <= 2)],
  ]);
}
