import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT, runOrExplain, StepError, withProgress } from "./command.mjs";

/** @param {string} path */
const readJson = (path) => JSON.parse(readFileSync(join(ROOT, path), "utf8"));

function isInstalled() {
  // npm writes this last, so an interrupted install does not look complete.
  if (!existsSync(join(ROOT, "node_modules/.package-lock.json"))) return false;
  /** @type {Record<string, { version?: string, optional?: boolean }>} */
  const locked = readJson("package-lock.json").packages;
  return Object.entries(locked).every(([folder, { version, optional }]) => {
    const manifest = join(folder, "package.json");
    return existsSync(join(ROOT, manifest)) ? readJson(manifest).version === version : optional;
  });
}

/** Makes node_modules match the lockfile. The build needs the development dependencies too. */
export async function install() {
  const [major = 0, minor = 0] = process.versions.node.split(".").map(Number);
  if (major < 20 || (major === 20 && minor < 19)) {
    throw new StepError(`This is Node ${process.versions.node}: install Node 20.19 or later.`);
  }
  if (isInstalled()) return;
  const npmScript = process.env.npm_execpath;
  const npm = npmScript?.endsWith("npm-cli.js") ? [process.execPath, npmScript] : ["npm"];
  await withProgress("Installing dependencies", () =>
    runOrExplain(
      [...npm, "ci", "--include=dev", "--include=optional", "--no-audit", "--no-fund"],
      "The dependencies could not be installed. Check that npm can reach its registry, then try again.",
    ),
  );
}
