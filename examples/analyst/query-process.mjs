// Runs one query and exits. DuckDB's own memory limit and interrupt do not hold inside a single function
// call, such as range(60000000), so each query gets a process that can simply be ended.
import { DuckDBInstance, DuckDBTypeId, StatementType } from "@duckdb/node-api";

/** @typedef {{ seconds: number, megabytes: number, rows: number, characters: number }} Caps */
/** @typedef {{ columns: string[], rows: unknown[][], truncated: boolean }} Table */

const { BIGINT, UBIGINT, HUGEINT, UHUGEINT, DECIMAL } = DuckDBTypeId;
/** These arrive as text, in case they do not fit a number. */
const WIDE_NUMBERS = [BIGINT, UBIGINT, HUGEINT, UHUGEINT, DECIMAL];

// process.exit() would wait for DuckDB's threads.
const end = () => process.kill(process.pid, "SIGKILL");

/** @param {{ table: Table } | { error: string }} answer */
const reply = (answer) => process.send?.(answer, end);

/**
 * @param {{ database: string, query: string, caps: Caps }} job
 * @returns {Promise<Table>}
 */
async function select({ database, query, caps }) {
  const instance = await DuckDBInstance.create(database, {
    access_mode: "READ_ONLY",
    memory_limit: `${caps.megabytes / 2}MB`,
    threads: "2",
    temp_directory: "",
    autoinstall_known_extensions: "false",
    autoload_known_extensions: "false",
    enable_external_access: "false",
    lock_configuration: "true",
  });
  const statements = await (await instance.connect()).extractStatements(query);
  const statement = statements.count === 1 ? await statements.prepare(0) : undefined;
  if (statement?.statementType !== StatementType.SELECT)
    throw new Error("Send exactly one SELECT statement.");

  const reader = await statement.streamAndReadUntil(caps.rows + 1);
  const isWide = reader.columnTypes().map(({ typeId }) => WIDE_NUMBERS.includes(typeId));
  const rows = [];
  let characters = 0;
  for (const cells of reader.getRowsJson().slice(0, caps.rows)) {
    const row = cells.map((cell, i) =>
      isWide[i] && cell !== null && Math.abs(Number(cell)) <= Number.MAX_SAFE_INTEGER ? Number(cell) : cell,
    );
    characters += JSON.stringify(row).length;
    if (characters > caps.characters) break;
    rows.push(row);
  }
  return { columns: reader.deduplicatedColumnNames(), rows, truncated: rows.length < reader.currentRowCount };
}

process.once("disconnect", end);
process.once("message", (/** @type {Parameters<typeof select>[0]} */ job) => {
  const { seconds, megabytes } = job.caps;
  setTimeout(
    () => reply({ error: `The query was stopped after ${seconds} s. Make it simpler.` }),
    seconds * 1000,
  );
  setInterval(() => {
    if (process.memoryUsage.rss() < megabytes * 2 ** 20) return;
    reply({ error: `The query was stopped at ${megabytes} MB of memory. Make it simpler.` });
  }, 20);
  select(job).then(
    (table) => reply({ table }),
    (error) => reply({ error: error.message.slice(0, 2000) }),
  );
});
