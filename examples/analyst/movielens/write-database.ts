import { mkdirSync, mkdtempSync, renameSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { type DuckDBAppender, type DuckDBConnection, DuckDBInstance, timestampValue } from "@duckdb/node-api";
import type { Cell, TableData } from "./read-tables";

function append(appender: DuckDBAppender, type: string, cell: Cell): void {
  if (cell === null) appender.appendNull();
  else if (typeof cell === "string") appender.appendVarchar(cell);
  else if (type === "TIMESTAMP") appender.appendTimestamp(timestampValue(BigInt(cell) * 1000n));
  else if (type === "INTEGER") appender.appendInteger(cell);
  else appender.appendDouble(cell);
}

async function writeTable(connection: DuckDBConnection, { name, columns, rows }: TableData): Promise<void> {
  const types = Object.entries(columns);
  await connection.run(
    `CREATE TABLE ${name} (${types.map(([column, type]) => `"${column}" ${type}`).join()})`,
  );
  const appender = await connection.createAppender(name);
  for (const row of rows) {
    for (const [column, type] of types) append(appender, type, row[column] ?? null);
    appender.endRow();
  }
  appender.closeSync();
}

/** Builds the database beside its place and moves it in whole, so a query sees the old one or the new one. */
export async function writeDatabase(file: string, tables: TableData[]): Promise<void> {
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  const scratch = mkdtempSync(`${file}-`);
  try {
    const draft = join(scratch, "draft.duckdb");
    const instance = await DuckDBInstance.create(draft);
    const connection = await instance.connect();
    for (const table of tables) await writeTable(connection, table);
    await connection.run("CHECKPOINT");
    connection.closeSync();
    instance.closeSync();
    renameSync(draft, file);
  } finally {
    rmSync(scratch, { recursive: true });
  }
}
