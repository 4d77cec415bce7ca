import { existsSync } from "node:fs";
import { join } from "node:path";
import { setUpCheckpoints } from "@/lib/agent/history/history-saver";
import { StartupError } from "@/lib/domain/errors";
import { connectDatabase, createPool } from "@/lib/infra/connect-database";
import { prepareDataFolder } from "@/lib/infra/data-folder";
import { database } from "@/lib/infra/database";
import { applyMigrations, withMigrationLock } from "@/lib/infra/migrate";
import type { Settings } from "@/lib/infra/settings";
import { freeAllWork } from "@/lib/server/workers/liveness";
import { setUpQueue } from "@/lib/worker/job-queue";
import type { Closers } from "./closers";

type Place = Pick<Settings, "databaseUrl" | "directDatabaseUrl" | "dataDir">;

const embedded = () => import("@/lib/infra/embedded/embedded-database");

async function startEmbedded(dataDir: string, closers: Closers): Promise<string> {
  prepareDataFolder(dataDir);
  const { url, close } = await (await embedded()).startEmbeddedDatabase(dataDir);
  closers.add(close);
  return url;
}

/** Connects this process to its database, and starts the embedded one if there is no other. */
export async function connect(
  { databaseUrl, directDatabaseUrl, dataDir }: Place,
  closers: Closers,
): Promise<void> {
  const connection = await connectDatabase(
    databaseUrl ?? (await startEmbedded(dataDir, closers)),
    directDatabaseUrl,
  );
  closers.add(connection.close);
  database.set(connection);
}

export function hasDatabase({ databaseUrl, dataDir }: Place): boolean {
  return databaseUrl !== undefined || existsSync(join(dataDir, "database"));
}

/** For a command that may run beside the app: it shares the app's embedded database, and migrates nothing. */
export async function visitDatabase(place: Place, closers: Closers): Promise<void> {
  if (!hasDatabase(place)) {
    throw new StartupError(
      `There is no database in ${place.dataDir}: set COUNTERSIGN_DATA_DIR or DATABASE_URL.`,
    );
  }
  const databaseUrl = place.databaseUrl ?? (await (await embedded()).runningEmbeddedDatabase(place.dataDir));
  await connect({ ...place, databaseUrl }, closers);
}

export async function migrateDatabase(skip: string[] = []): Promise<void> {
  const pool = createPool(database.get().session, 3);
  await withMigrationLock(pool, async (client) => {
    await applyMigrations(client, skip);
    await setUpCheckpoints(pool);
    await setUpQueue(pool);
  }).finally(() => pool.end());
}

export async function openDatabase(place: Place, closers: Closers): Promise<void> {
  await connect(place, closers);
  await migrateDatabase();
  if (!place.databaseUrl) await freeAllWork();
}
