// Runs a TypeScript file of this repository: node scripts/run-ts.mjs FILE [ARGUMENTS]
// It is bundled as the command is, so that a benchmark measures the code that people run.
import { mkdirSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { build } from "esbuild";
import { ROOT } from "./steps/command.mjs";

process.argv.splice(1, 1);
const cache = join(ROOT, "node_modules/.cache");
mkdirSync(cache, { recursive: true });
const outdir = mkdtempSync(join(cache, "run-ts-"));
process.once("exit", () => rmSync(outdir, { recursive: true, force: true }));

/** @type {import("esbuild").Plugin} */
const keepOwnUrls = {
  name: "keep-own-urls",
  setup: ({ onLoad }) =>
    onLoad({ filter: /\.(ts|mjs)$/ }, ({ path }) => ({
      loader: "ts",
      contents: readFileSync(path, "utf8").replaceAll(
        "import.meta.url",
        JSON.stringify(pathToFileURL(path).href),
      ),
    })),
};

await build({
  absWorkingDir: ROOT,
  entryPoints: { main: resolve(process.argv[1] ?? "") },
  outdir,
  outExtension: { ".js": ".mjs" },
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20.19",
  packages: "external",
  plugins: [keepOwnUrls],
  logLevel: "error",
});
await import(pathToFileURL(join(outdir, "main.mjs")).href);
