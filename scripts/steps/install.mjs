import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT, runOrExplain, StepError, withProgress } from "./command.mjs";

/**
 * @param {string} lockfile
 * @returns {Record<string, { version?: string, optional?: boolean }>}
 */
function packagesOf(lockfile) {
  const path = join(ROOT, lockfile);
  return existsSync(path) ? JSON.parse(readFileSync(path, "utf8")).packages : {};
}

/** npm writes its own record last, so an interrupted install does not look complete. */
function isInstalled() {
  const installed = packagesOf("node_modules/.package-lock.json");
  return Object.entries(packagesOf("package-lock.json")).every(
    ([path, { version, optional }]) =>
      path === "" || (path in installed ? installed[path]?.version === version : optional),
  );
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
