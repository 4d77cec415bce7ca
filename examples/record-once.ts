import { randomUUID } from "node:crypto";
import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { RunnableConfig } from "@langchain/core/runnables";
import { dataPath } from "./data-folder";

/**
 * Stands in for an outside service: it keeps the entry as a file, and gives its id. The id is that of the
 * approved action, so a call that a person has run again leaves one entry.
 */
export async function recordOnce(folder: string, entry: object, config: RunnableConfig): Promise<string> {
  const id: string = config.configurable?.actionId ?? randomUUID();
  const path = dataPath("examples", folder);
  await mkdir(path, { recursive: true });
  await writeFile(join(path, `${id}.json`), `${JSON.stringify(entry, null, 2)}\n`);
  return id;
}
