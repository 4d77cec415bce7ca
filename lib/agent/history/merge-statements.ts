import type { Statement } from "../run/run-contract";

const PER_ROUND_TRIP = 50;

/** Joins independent inserts into as few statements as is sensible, since round trips are most of their cost. */
export function mergeStatements(statements: Statement[]): Statement[] {
  const merged: Statement[] = [];
  for (let start = 0; start < statements.length; start += PER_ROUND_TRIP) {
    const values: unknown[] = [];
    const parts = statements.slice(start, start + PER_ROUND_TRIP).map((statement, i) => {
      const offset = values.length;
      values.push(...statement.values.map((value) => value ?? null));
      const sql = statement.sql.replace(/\$(\d+)/g, (_, n) => `$${Number(n) + offset}`).replace(/;\s*$/, "");
      return `s${i} AS (${sql})`;
    });
    merged.push({ sql: `WITH ${parts.join(", ")} SELECT 1`, values });
  }
  return merged;
}
