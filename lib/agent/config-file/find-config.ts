import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { StartupError } from "@/lib/domain/errors";
import { packageRoot } from "@/lib/infra/package-root";

export function configInWorkingFolder(): string | undefined {
  return ["ts", "mts", "cts", "js", "mjs", "cjs"]
    .map((extension) => resolve(`countersign.config.${extension}`))
    .find(existsSync);
}

/** The given file, or else the working folder's config, or else the one that comes with the package. */
export function findConfig(given: string | undefined): string {
  if (given && !existsSync(given)) {
    throw new StartupError(`The config ${given} does not exist: correct COUNTERSIGN_CONFIG, or unset it.`);
  }
  return given ?? configInWorkingFolder() ?? join(packageRoot(), "examples/countersign.config.ts");
}
