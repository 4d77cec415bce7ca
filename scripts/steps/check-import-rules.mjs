import { copyFileSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, posix } from "node:path";
import { bin, ROOT, run, StepError } from "./command.mjs";

/** Each may import only those after it. */
const LAYERS = ["cli", "api", "worker", "server", "agent", "infra", "domain"].map((name) => `lib/${name}`);

/** @typedef {{ folder: string, specifier: string, allowed: boolean }} Probe */

/** @returns {Probe[]} */
function probes() {
  /** @type {(folder: string, specifier: string, allowed: boolean) => Probe} */
  const probe = (folder, specifier, allowed) => ({ folder, specifier, allowed });
  /** @type {(folder: string, target: string, allowed: boolean) => Probe[]} */
  const bothWays = (folder, target, allowed) => [
    probe(folder, `@/${target}/thing`, allowed),
    probe(folder, `${posix.relative(folder, target)}/thing`, allowed),
  ];
  return [
    ...LAYERS.flatMap((layer, i) => [
      ...LAYERS.flatMap((target, j) => (i === j ? [] : bothWays(layer, target, j > i))),
      ...["components", "app", "examples"].flatMap((target) => bothWays(layer, target, false)),
      ...bothWays("components", layer, layer === "lib/domain"),
      ...bothWays("examples", layer, false),
      probe(layer, "react", false),
      probe(layer, "next/headers", false),
      probe(layer, "@langchain/core/messages", layer === "lib/agent"),
    ]),
    ...bothWays("lib/server", "lib/agent/gate", false),
    ...bothWays("components", "app", false),
    ...bothWays("app", "lib/server", true),
    ...bothWays("app", "lib/api", false),
    probe("app", "langchain", false),
    probe("lib/domain", "node:fs", false),
    probe("examples", "countersign", true),
  ];
}

/** A pattern that matches nothing passes every file, so this lints imports whose verdict is known. */
export async function checkImportRules() {
  const scratch = mkdtempSync(join(tmpdir(), "countersign-imports-"));
  try {
    copyFileSync(join(ROOT, "biome.json"), join(scratch, "biome.json"));
    const all = probes();
    for (const [i, { folder, specifier }] of all.entries()) {
      mkdirSync(join(scratch, folder), { recursive: true });
      writeFileSync(join(scratch, folder, `probe-${i}.ts`), `export { thing } from "${specifier}";\n`);
    }
    const options = ["--vcs-enabled=false", "--reporter=github", "--max-diagnostics=none"];
    const { output } = await run([...bin("@biomejs/biome", "biome"), "lint", ...options], { cwd: scratch });
    const refused = new Set(
      [...output.matchAll(/noRestrictedImports.*?probe-(\d+)\.ts/g)].map((match) => Number(match[1])),
    );
    const wrong = all
      .filter(({ allowed }, i) => allowed === refused.has(i))
      .map((p) => `biome.json must ${p.allowed ? "allow" : "refuse"} "${p.specifier}" in ${p.folder}.`);
    if (wrong.length > 0) throw new StepError(wrong.join("\n"));
  } finally {
    rmSync(scratch, { recursive: true });
  }
}
