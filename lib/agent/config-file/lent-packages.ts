import { existsSync, readFileSync, realpathSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const LENT = ["@langchain/aws", "@langchain/core", "@langchain/langgraph", "deepagents", "langchain", "zod"];

function folderOf(name: string, from: string): string | undefined {
  const places = createRequire(from).resolve.paths(name) ?? [];
  return places.map((place) => join(place, name)).find((folder) => existsSync(join(folder, "package.json")));
}

type Target = string | { [condition: string]: Target };

function esmFile(target: Target | undefined): string | undefined {
  if (typeof target !== "object") return target;
  return esmFile(target.node ?? target.import ?? target.default);
}

/** Aliases to our own copies of the LangChain packages that are not installed where the config is. */
export function lentPackages(configFile: string): Record<string, string> {
  const aliases: Record<string, string> = {};
  for (const name of LENT) {
    const folder = !folderOf(name, configFile) && folderOf(name, fileURLToPath(import.meta.url));
    if (!folder) continue;
    const manifest: { exports: Record<string, Target> } = JSON.parse(
      readFileSync(join(folder, "package.json"), "utf8"),
    );
    for (const [subpath, target] of Object.entries(manifest.exports)) {
      const file = esmFile(target);
      if (file && !subpath.includes("*")) aliases[name + subpath.slice(1)] = join(folder, file);
    }
  }
  return aliases;
}

/** Two copies of the core have two of each class, and errors and messages can go unrecognised between them. */
export function secondCopyWarning(configFile: string): string | undefined {
  const [theirs, ours] = [configFile, fileURLToPath(import.meta.url)].map((file) =>
    folderOf("@langchain/core", file),
  );
  if (!theirs || !ours || realpathSync(theirs) === realpathSync(ours)) return undefined;
  return (
    `The config uses the @langchain/core in ${theirs}, and Countersign the one in ${ours}: ` +
    "install Countersign in the config's own project, then run npm dedupe."
  );
}
