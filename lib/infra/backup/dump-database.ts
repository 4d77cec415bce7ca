import type { PoolClient } from "pg";
import { appliedMigrations } from "../migrate";
import { BACKUP_VERSION, type Line, type Row, writeBackupFile } from "./backup-file";
import { inLongTransaction, listTables, missingTable } from "./tables";

const ROWS_AT_A_TIME = 200;

/** Writes the database as it is at one moment, and gives the number of rows. */
export async function dumpDatabase(
  client: PoolClient,
  file: string,
  secretCheck: string | null,
): Promise<number> {
  let count = 0;
  async function* lines(): AsyncGenerator<Line> {
    const migrations = await appliedMigrations(client);
    yield { countersignBackup: BACKUP_VERSION, at: new Date().toISOString(), migrations, secretCheck };
    const tables = await listTables(client);
    const missing = missingTable(tables.map(({ key }) => key));
    if (missing) throw new Error(`the table ${missing} was not found`);
    for (const table of tables) {
      const columns = table.columns.map(({ name }) => name);
      yield { table: table.key, columns };
      await client.query(
        `DECLARE backup CURSOR FOR SELECT ${columns.map((name) => `${name}::text`).join(", ")} FROM ${table.name}`,
      );
      for (let more = true; more; ) {
        const { rows } = await client.query<Row>({
          text: `FETCH ${ROWS_AT_A_TIME} FROM backup`,
          rowMode: "array",
        });
        yield* rows;
        count += rows.length;
        more = rows.length === ROWS_AT_A_TIME;
      }
      await client.query("CLOSE backup");
    }
    yield { rows: count };
  }
  await inLongTransaction(client, "ISOLATION LEVEL REPEATABLE READ READ ONLY", () =>
    writeBackupFile(file, lines()),
  );
  return count;
}
