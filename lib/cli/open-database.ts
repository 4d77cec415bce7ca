import { setUpCheckpoints } from "@/lib/agent/history/history-saver";
import { connectDatabase } from "@/lib/infra/connect-database";
import { prepareDataFolder } from "@/lib/infra/data-folder";
import { database } from "@/lib/infra/database";
import { applyMigrations, withMigrationLock } from "@/lib/infra/migrate";
import type { Settings } from "@/lib/infra/settings";
import { freeAllWork } from "@/lib/server/workers/free-lost-work";
import { setUpQueue } from "@/lib/worker/job-queue";
import type { Closers } from "./closers";

async function startEmbedded(dataDir: string, closers: Closers): Promise<string> {
  prepareDataFolder(dataDir);
  const { startEmbeddedDatabase } = await import("@/lib/infra/embedded/embedded-database");
  const embedded = await startEmbeddedDatabase(dataDir);
  closers.add(embedded.close);
  return embedded.url;
}

/** Connects this process to its database, starting the embedded one if there is no other, and migrates it. */
export async function openDatabase(
  { databaseUrl, dataDir }: Pick<Settings, "databaseUrl" | "dataDir">,
  closers: Closers,
): Promise<void> {
  const connection = await connectDatabase(databaseUrl ?? (await startEmbedded(dataDir, closers)));
  closers.add(connection.close);
  database.set(connection);
  await withMigrationLock(connection.pool, async (client) => {
    await applyMigrations(client);
    await setUpCheckpoints(connection.pool);
    await setUpQueue(connection.pool);
  });
  if (!databaseUrl) await freeAllWork();
}
