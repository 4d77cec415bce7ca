import { resolve } from "node:path";

/** Where the examples keep what they store. */
export function dataPath(...parts: string[]): string {
  return resolve(process.env.COUNTERSIGN_DATA_DIR || ".countersign", ...parts);
}
