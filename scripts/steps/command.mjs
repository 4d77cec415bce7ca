import { spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

export const NO_TELEMETRY = { NEXT_TELEMETRY_DISABLED: "1", CHECKPOINT_DISABLE: "1" };

/** A failure whose message says all that a person needs. */
export class StepError extends Error {}

/**
 * The command line of an installed package's program.
 * @param {string} packageName
 * @param {string} program
 * @returns {string[]}
 */
export function bin(packageName, program = packageName) {
  const folder = join(ROOT, "node_modules", packageName);
  const { bin } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  return [process.execPath, join(folder, typeof bin === "string" ? bin : bin[program])];
}

/**
 * Runs a command to its end. Unless `show` is set, its output is returned instead of printed.
 * @param {string[]} commandLine
 * @param {{ env?: Record<string, string>, cwd?: string, show?: boolean }} options
 * @returns {Promise<{ ok: boolean, output: string }>}
 */
export function run([program = "", ...args], { env, cwd = ROOT, show = false } = {}) {
  const stream = show ? "inherit" : "pipe";
  const child = spawn(program, args, {
    cwd,
    env: { ...process.env, ...NO_TELEMETRY, ...env },
    stdio: ["ignore", stream, stream],
  });
  const stop = () => {
    child.kill();
    process.exit(143);
  };
  process.once("SIGTERM", stop);
  let output = "";
  for (const source of [child.stdout, child.stderr]) {
    source?.setEncoding("utf8").on("data", (text) => {
      output += text;
    });
  }
  return new Promise((resolve) => {
    child.once("error", (error) => {
      output += error.message;
    });
    child.once("close", (code) => {
      process.off("SIGTERM", stop);
      resolve({ ok: code === 0, output });
    });
  });
}

/**
 * Runs a command quietly, and throws its output with `advice` if it fails.
 * @param {string[]} commandLine
 * @param {string} advice
 * @param {Record<string, string>} [env]
 * @returns {Promise<void>}
 */
export async function runOrExplain(commandLine, advice, env) {
  const { ok, output } = await run(commandLine, { env });
  if (!ok) throw new StepError(`${output.trim()}\n\n${advice}`);
}

/**
 * Shows that work is going on: one ticking line in a terminal, a line now and then in a log.
 * @param {string} label
 * @param {() => Promise<unknown>} work
 * @returns {Promise<void>}
 */
export async function withProgress(label, work) {
  const { isTTY } = process.stdout;
  const began = Date.now();
  const seconds = () => `${Math.round((Date.now() - began) / 1000)} s`;
  /** @param {string} state */
  const show = (state) => process.stdout.write(isTTY ? `\r${label}... ${state}` : `${label}... ${state}\n`);
  show("");
  const ticker = setInterval(() => show(seconds()), isTTY ? 1000 : 20_000);
  try {
    await work();
    show(`done in ${seconds()}`);
  } finally {
    clearInterval(ticker);
    if (isTTY) process.stdout.write("\n");
  }
}

/**
 * @param {unknown} error
 * @returns {never}
 */
export function exitWith(error) {
  console.error(error instanceof StepError ? error.message : error);
  process.exit(1);
}
