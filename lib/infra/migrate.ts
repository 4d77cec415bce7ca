import { randomUUID } from "node:crypto";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Pool, PoolClient } from "pg";
import { errorMessage, StartupError } from "@/lib/domain/errors";
import { sha256 } from "./hash";
import { packageRoot } from "./package-root";

/** Prisma Migrate's own advisory lock, so that its command and ours exclude each other. */
const MIGRATION_LOCK = 72707369;

const CREATE_LOG = `CREATE TABLE IF NOT EXISTS _prisma_migrations (
  id varchar(36) PRIMARY KEY,
  checksum varchar(64) NOT NULL,
  finished_at timestamptz,
  migration_name varchar(255) NOT NULL,
  logs text,
  rolled_back_at timestamptz,
  started_at timestamptz NOT NULL DEFAULT now(),
  applied_steps_count integer NOT NULL DEFAULT 0
)`;

/** Runs `work` while no other process changes the schema. */
export async function withMigrationLock<T>(pool: Pool, work: (client: PoolClient) => Promise<T>): Promise<T> {
  const client = await pool.connect();
  try {
    await client.query("SELECT pg_advisory_lock($1)", [MIGRATION_LOCK]);
    try {
      return await work(client);
    } finally {
      await client.query("SELECT pg_advisory_unlock($1)", [MIGRATION_LOCK]);
    }
  } finally {
    client.release();
  }
}

export type Migration = { name: string; checksum: string };

const folder = (): string => join(packageRoot(), "prisma/migrations");
const sqlOf = (name: string): string =>
  readFileSync(join(folder(), name, "migration.sql"), "utf8").replaceAll("\r\n", "\n");

export async function appliedMigrations(client: Pick<PoolClient, "query">): Promise<Migration[]> {
  const log = await client.query("SELECT to_regclass('_prisma_migrations') AS name");
  if (!log.rows[0].name) return [];
  const { rows } = await client.query<Migration>(
    `SELECT migration_name AS name, checksum FROM _prisma_migrations
     WHERE finished_at IS NOT NULL AND rolled_back_at IS NULL ORDER BY migration_name`,
  );
  return rows;
}

/** The names of ours that are not among them. It refuses any that are not ours, as a newer version's are not. */
export function missingMigrations(applied: Migration[], holder = "database"): string[] {
  const names = readdirSync(folder())
    .filter((name) => existsSync(join(folder(), name, "migration.sql")))
    .sort();
  for (const { name, checksum } of applied) {
    if (!names.includes(name)) {
      throw new StartupError(
        `The ${holder} has the migration ${name}, which this version does not know: ` +
          "upgrade Countersign, or give it a database of its own.",
      );
    }
    if (checksum !== sha256(sqlOf(name))) {
      throw new StartupError(
        `The migration ${name} differs from the one that this ${holder} ran: restore the file, or use a new database.`,
      );
    }
  }
  return names.filter((name) => !applied.some((migration) => migration.name === name));
}

/**
 * Applies the missing migrations, apart from those to `skip`, and records them as Prisma Migrate would. Its own
 * engine is a separate download, which a closed network cannot make.
 */
export async function applyMigrations(client: PoolClient, skip: string[] = []): Promise<void> {
  await client.query(CREATE_LOG);
  for (const name of missingMigrations(await appliedMigrations(client))) {
    if (!skip.includes(name)) await applyMigration(client, name, sqlOf(name));
  }
}

async function applyMigration(client: PoolClient, name: string, sql: string): Promise<void> {
  try {
    await client.query("BEGIN");
    await client.query(sql);
    await client.query(
      `INSERT INTO _prisma_migrations (id, checksum, migration_name, finished_at, applied_steps_count)
       VALUES ($1, $2, $3, now(), 1)`,
      [randomUUID(), sha256(sql), name],
    );
    await client.query("COMMIT");
  } catch (error) {
    await client.query("ROLLBACK");
    throw new StartupError(
      `The migration ${name} failed and was undone (${errorMessage(error)}): ` +
        "give Countersign a database of its own, owned by its user.",
    );
  }
}
