import { readFileSync } from "node:fs";
import { findConfig } from "@/lib/agent/config-file/find-config";
import { secondCopyWarning } from "@/lib/agent/config-file/lent-packages";
import { readConfig } from "@/lib/agent/config-file/read-config";
import type { Settings } from "@/lib/infra/settings";
import type { Closers } from "./closers";
import { startRuntime } from "./start-runtime";

const FILES = [".env", ".env.local"];
const SETTING = /^\s*(?:export\s+)?((?:COUNTERSIGN|AWS)_\w+|DATABASE_URL)\s*=[ \t]*\S/gm;

function namesIn(file: string): string[] {
  try {
    return [...readFileSync(file, "utf8").matchAll(SETTING)].map(([, name = ""]) => name);
  } catch {
    return [];
  }
}

/** Such a file is not loaded, since its DATABASE_URL may be that of another app in the same project. */
export function unreadEnvFileWarning(): string | undefined {
  for (const file of FILES) {
    const unset = namesIn(file).filter((name) => process.env[name] === undefined);
    if (unset.length > 0)
      return `${file} sets ${unset.join(", ")}, but settings come only from the environment: export what is meant for Countersign.`;
  }
}

/** Sets the variables that the user's code reads. */
export function exportForTools(settings: Settings): void {
  // Tools keep their own data there, whatever their working folder.
  process.env.COUNTERSIGN_DATA_DIR = settings.dataDir;
  // A Bedrock model that the config builds itself, or names as a fallback, reads only this variable.
  if (process.env.AWS_REGION) process.env.AWS_DEFAULT_REGION = process.env.AWS_REGION;
}

/** Loads the user's config and starts the runtime on it, showing progress. */
export async function launch(settings: Settings, origin: string, closers: Closers): Promise<void> {
  const notice = (text: string): void => console.warn(`Warning: ${text}`);
  const unread = unreadEnvFileWarning();
  if (unread) notice(unread);
  exportForTools(settings);
  const file = findConfig(settings.configPath);
  console.log(`Loading the agents of ${file}`);
  const config = await readConfig(file);
  const secondCopy = secondCopyWarning(file);
  if (secondCopy) notice(secondCopy);
  console.log(
    settings.databaseUrl ? "Migrating the database" : `Opening the database in ${settings.dataDir}`,
  );
  await startRuntime({ settings, origin, config, notice }, closers);
}
