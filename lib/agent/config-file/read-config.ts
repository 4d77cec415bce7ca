import { existsSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { createJiti } from "jiti";
import { errorMessage, StartupError } from "@/lib/domain/errors";
import { oneLine } from "@/lib/domain/text";
import * as publicSurface from "@/lib/index";
import { packageRoot } from "@/lib/infra/package-root";
import type { Config } from "../config";
import { checkConfig } from "./check-config";
import { lentPackages } from "./lent-packages";

const EXTENSIONS = ["ts", "mts", "js", "mjs"];

/** The given file, or else the working folder's config, or else the one that comes with the package. */
export function findConfig(given: string | undefined): string {
  if (given && !existsSync(given)) {
    throw new StartupError(`The config ${given} does not exist: correct COUNTERSIGN_CONFIG, or unset it.`);
  }
  const own = EXTENSIONS.map((extension) => resolve(`countersign.config.${extension}`)).find(existsSync);
  return given ?? own ?? join(packageRoot(), "examples/countersign.config.ts");
}

export async function readConfig(file: string): Promise<Config> {
  const jiti = createJiti(file, {
    alias: lentPackages(file),
    virtualModules: { countersign: publicSurface },
  });
  let config: unknown;
  try {
    if (readFileSync(file).subarray(0, 8).includes(0))
      throw new Error("it is saved as UTF-16, and must be UTF-8");
    config = await jiti.import(file, { default: true });
  } catch (error) {
    const cause = oneLine(errorMessage(error).replace(/\nRequire stack:.*/s, ""), 400);
    throw new StartupError(`The config ${file} did not load (${cause}): correct it and start again.`);
  }
  checkConfig(config, file);
  return config;
}
