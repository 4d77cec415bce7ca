import { cpSync, mkdtempSync } from "node:fs";
import { join } from "node:path";
import { inject } from "vitest";

/** It is removed when the whole test run ends. */
export function scratchFolder() {
  return mkdtempSync(join(inject("scratch"), "t"));
}

/** A data folder with an empty embedded database. */
export function dataFolder() {
  const folder = scratchFolder();
  cpSync(join(inject("scratch"), "template/database"), join(folder, "database"), { recursive: true });
  return folder;
}

/** Empty if this machine has no Postgres. */
export const postgresUrl = () => inject("postgresUrl");
