import { readFileSync } from "node:fs";
import { createJiti } from "jiti";
import { errorMessage, StartupError } from "@/lib/domain/errors";
import { oneLine } from "@/lib/domain/text";
import * as publicSurface from "@/lib/index";
import type { Config } from "../config";
import { checkConfig } from "./check-config";
import { lentPackages } from "./lent-packages";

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
