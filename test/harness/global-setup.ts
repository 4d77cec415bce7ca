import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { startEmbeddedDatabase } from "@/lib/infra/embedded/embedded-database";
import { findPostgres, NO_POSTGRES, startPostgres } from "./postgres";

export default async function setUp(project) {
  const hasPostgres = findPostgres() !== undefined;
  if (!hasPostgres && process.env.CI) throw new Error(NO_POSTGRES);
  const warn = () =>
    console.warn(
      `\n${"!".repeat(80)}\nSKIPPED: the race and crash tests.\n${NO_POSTGRES}\n${"!".repeat(80)}\n`,
    );
  if (!hasPostgres) warn();

  // Copying an empty embedded database is much quicker than making one.
  const scratch = mkdtempSync(join(tmpdir(), "countersign-test-"));
  const [postgres, embedded] = await Promise.all([
    hasPostgres ? startPostgres() : undefined,
    startEmbeddedDatabase(join(scratch, "template")),
  ]);
  await embedded.close();
  project.provide("scratch", scratch);
  project.provide("postgresUrl", postgres?.url ?? "");

  return async () => {
    await postgres?.close();
    rmSync(scratch, { recursive: true, force: true });
    if (!hasPostgres) warn();
  };
}
