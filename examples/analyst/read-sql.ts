import { fork } from "node:child_process";
import { existsSync } from "node:fs";
import { tool } from "langchain";
import { z } from "zod";
import { dataPath } from "../data-folder";

export type Table = { columns: string[]; rows: unknown[][]; truncated: boolean };

const CAPS = { seconds: 10, megabytes: 512, rows: 200, characters: 40_000 };

export const databaseFile = (): string => dataPath("movielens.duckdb");

export const NO_DATA =
  "The MovieLens data has not been imported yet. Run `npm run movielens` in Countersign's folder, then ask " +
  "again. There is no need to restart.";

export async function select(
  query: string,
  { signal, caps = CAPS }: { signal?: AbortSignal; caps?: typeof CAPS } = {},
): Promise<Table> {
  const database = databaseFile();
  if (!existsSync(database)) throw new Error(NO_DATA);
  const child = fork(new URL("query-process.mjs", import.meta.url), {
    execArgv: [],
    signal,
    killSignal: "SIGKILL",
  });
  return new Promise((resolve, reject) => {
    child.once("message", (answer: { table: Table } | { error: string }) =>
      "table" in answer ? resolve(answer.table) : reject(new Error(answer.error)),
    );
    child.on("error", reject);
    child.once("close", () => reject(new Error("The query's process ended without an answer.")));
    child.send({ database, query, caps });
  });
}

export const readSql = tool(
  async ({ query }, { signal }) => JSON.stringify(await select(query, { signal })),
  {
    name: "read_sql",
    description: `Run one DuckDB SELECT on the MovieLens tables. It returns at most ${CAPS.rows} rows, and sets "truncated" if there were more.`,
    schema: z.object({ query: z.string().regex(/\w/, "Send a SELECT statement").max(20_000) }),
  },
);
