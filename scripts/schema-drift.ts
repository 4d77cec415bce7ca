// Prints the SQL that takes the migrations to prisma/schema.prisma, and fails if there is any.
// It uses Prisma's wasm engine, because the native one is a download that a closed network cannot make.
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { PrismaPg } from "@prisma/adapter-pg";
import { bindMigrationAwareSqlAdapterFactory, ColumnTypeEnum } from "@prisma/driver-adapter-utils";
import pg from "pg";
import { startEmbeddedDatabase } from "@/lib/infra/embedded/embedded-database";
import { applyMigrations, withMigrationLock } from "@/lib/infra/migrate";

const CHAR_OID = 18;
/** Catalog types that introspection reads and the adapter refuses, each with its nearest text type. */
const TEXT_OIDS: Record<number, number> = { [CHAR_OID]: 25, 1002: 1009, 1003: 1009 };

async function loadEngine(): Promise<typeof import("@prisma/schema-engine-wasm").SchemaEngine> {
  const folder = dirname(createRequire(import.meta.url).resolve("@prisma/schema-engine-wasm"));
  const bindings = await import(join(folder, "schema_engine_bg.js"));
  const { instance } = await WebAssembly.instantiate(readFileSync(join(folder, "schema_engine_bg.wasm")), {
    "./schema_engine_bg.js": bindings,
  });
  bindings.__wbg_set_wasm(instance.exports);
  (instance.exports.__wbindgen_start as () => void)();
  Object.assign(globalThis, { PRISMA_WASM_PANIC_REGISTRY: { set_message: console.error } });
  return bindings.SchemaEngine;
}

async function catalogReader(pool: pg.Pool): Promise<PrismaPg> {
  const charColumns = new WeakMap<object, boolean[]>();
  const query = pool.query.bind(pool);
  Object.assign(pool, {
    async query(config: pg.QueryConfig, values?: unknown[]) {
      const result = await query(config, values);
      charColumns.set(
        result.rows,
        result.fields.map((field) => field.dataTypeID === CHAR_OID),
      );
      for (const field of result.fields) field.dataTypeID = TEXT_OIDS[field.dataTypeID] ?? field.dataTypeID;
      return result;
    },
  });
  const factory = new PrismaPg(pool);
  const adapter = await factory.connect();
  const queryRaw = adapter.queryRaw.bind(adapter);
  adapter.queryRaw = async (sql) => {
    const result = await queryRaw(sql);
    const isChar = charColumns.get(result.rows) ?? [];
    return {
      ...result,
      columnTypes: result.columnTypes.map((type, i) => (isChar[i] ? ColumnTypeEnum.Character : type)),
    };
  };
  factory.connect = async () => adapter;
  return factory;
}

async function drift(pool: pg.Pool): Promise<{ stdout?: string | null; exitCode: number }> {
  await withMigrationLock(pool, (client) => applyMigrations(client));
  const content = readFileSync("prisma/schema.prisma", "utf8");
  const files = [{ path: "schema.prisma", content }];
  const engine = await (await loadEngine()).new(
    { datamodels: [["schema.prisma", content]] },
    () => {},
    bindMigrationAwareSqlAdapterFactory(await catalogReader(pool)),
  );
  return engine.diff({
    from: { tag: "schemaDatasource", files, configDir: "." },
    to: { tag: "schemaDatamodel", files },
    script: true,
    exitCode: true,
    filters: { externalTables: [], externalEnums: [] },
  });
}

const dataDir = mkdtempSync(join(tmpdir(), "countersign-drift-"));
const embedded = await startEmbeddedDatabase(dataDir);
const pool = new pg.Pool({ connectionString: embedded.url });
try {
  const { stdout, exitCode } = await drift(pool);
  if (exitCode === 0) console.error("The migrations match prisma/schema.prisma.");
  else console.log(stdout);
  process.exitCode = exitCode;
} finally {
  await pool.end();
  await embedded.close();
  rmSync(dataDir, { recursive: true });
}
