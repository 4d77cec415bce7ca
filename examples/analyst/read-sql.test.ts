import { mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { MOVIELENS_FIXTURE } from "@/test/movielens-fixture";
import { analyst } from "./agent";
import { readLocalCopy } from "./movielens/get-files";
import { readTables } from "./movielens/read-tables";
import { writeDatabase } from "./movielens/write-database";
import { databaseFile, readSql, select } from "./read-sql";

const folder = mkdtempSync(join(tmpdir(), "countersign-analyst-"));
const caps = { seconds: 30, megabytes: 300, rows: 200, characters: 1000 };
vi.stubEnv("COUNTERSIGN_DATA_DIR", folder);
afterAll(() => rmSync(folder, { recursive: true }));

async function answer(message) {
  const turn = { message, calls: [], reply: "", earlier: [] };
  const [call] = analyst.demo(turn).toolCalls;
  const result = await readSql.invoke(call.args).catch((error) => `Error: ${error.message}`);
  return analyst.demo({ ...turn, calls: [{ ...call, result }] }).text;
}

let beforeImport = "";
beforeAll(async () => {
  beforeImport = await answer(analyst.suggestions[0]);
  for (const [name, text] of Object.entries(MOVIELENS_FIXTURE)) writeFileSync(join(folder, name), text);
  await writeDatabase(databaseFile(), readTables(readLocalCopy(folder)));
});

test("before an import, the agent says how to get the data", () => {
  expect(beforeImport).toContain("Run `npm run movielens`");
});

test("each suggested question is answered, with its SQL", async () => {
  const [genres, comedies, years] = await Promise.all(analyst.suggestions.map(answer));
  expect(genres).toMatch(/^The answer: Drama \(4\), Comedy \(3\), .*```sql\nSELECT genre/s);
  expect(comedies).toMatch(/^No rows match.*genre = 'Comedy'/s);
  expect(years).toContain("2000 (1), 2001 (1), 2017 (1)");
});

test("the prompt's schema is the database's", async () => {
  const { rows } = await select(
    `SELECT table_name || '(' || string_agg(column_name || ' ' || data_type, ', ' ORDER BY ordinal_position) || ')'
     FROM information_schema.columns GROUP BY table_name`,
  );
  expect(rows).toHaveLength(5);
  for (const [table] of rows) expect(analyst.systemPrompt).toContain(`\n${table}`);
});

test.each([
  ["DELETE FROM movies", /one SELECT/],
  ["SELECT 1; SELECT 2", /one SELECT/],
  ["CREATE TEMP TABLE t AS SELECT 1", /one SELECT/],
  ["SET enable_external_access = true", /one SELECT/],
  ["COPY movies TO 'FOLDER/out.csv'", /disabled by configuration|one SELECT/],
  ["SELECT * FROM read_text('FOLDER/links.csv')", /disabled by configuration/],
  ["SELECT nope FROM movies", /column "nope" not found/],
  ["SELECT len(range(30000000))", /stopped at 300 MB/],
])("%s is refused", async (query, reason) => {
  await expect(select(query.replace("FOLDER", folder), { caps })).rejects.toThrow(reason);
  expect(readdirSync(folder)).not.toContain("out.csv");
});

test("a long query ends at its time limit, or when the run is stopped", async () => {
  const query = "SELECT count(*) FROM range(1000000000000)";
  await expect(select(query, { caps: { ...caps, seconds: 0.3 } })).rejects.toThrow("stopped after 0.3 s");
  await expect(select(query, { signal: AbortSignal.timeout(50) })).rejects.toThrow("aborted");
});

test("a result is cut at its caps, and says so", async () => {
  const many = await select("FROM range(1000000000000)");
  expect([many.rows.length, many.truncated]).toEqual([200, true]);
  const wide = await select("SELECT repeat('x', 400), 9007199254740993 FROM range(5)", { caps });
  expect([wide.rows.length, wide.truncated, wide.rows[0][1]]).toEqual([2, true, "9007199254740993"]);
});
