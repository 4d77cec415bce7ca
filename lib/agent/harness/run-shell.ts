import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { Worker } from "node:worker_threads";
import { errorMessage } from "@/lib/domain/errors";

type File = [path: string, content: Uint8Array];
type Job = { command: string; files: File[]; maxOutputCharacters: number };
type Outcome = { output: string; exitCode: number; written: File[]; removed: string[] };

const MEGABYTE = 1024 * 1024;
const MAX_WRITTEN_BYTES = 16 * MEGABYTE;
const HEAP_MEGABYTES = 512;
const TIMED_OUT = 124;

const COUNTS = [
  "CommandCount",
  "LoopIterations",
  "AwkIterations",
  "SedIterations",
  "JqIterations",
  "ArrayElements",
  "WorkUnits",
];

/** The profile bounds memory. Its counts would stop `cut` at 10,000 lines, and the time limit does their job. */
const LIMITS = {
  executionLimitProfile: "hardened",
  executionLimits: {
    ...Object.fromEntries(COUNTS.map((name) => [`max${name}`, 10_000_000])),
    maxExecutionTimeMs: 3_600_000,
  },
};

/** Text, so that it needs no file of its own beside the bundle. The shell's own files, as in /bin, are left out. */
const PROGRAM = `
  const { parentPort, workerData: { library, limits, command, files, maxOutputCharacters } } = require("node:worker_threads");
  import(library).then(async ({ Bash }) => {
    const bash = new Bash({ files: Object.fromEntries(files), cwd: "/", ...limits });
    await bash.fs.mkdir("/tmp", { recursive: true });
    async function readAll() {
      const found = new Map();
      for (const path of bash.fs.getAllPaths())
        if ((await bash.fs.lstat(path)).isFile) found.set(path, Buffer.from(await bash.fs.readFileBuffer(path)));
      return found;
    }
    const before = await readAll();
    parentPort.postMessage("started");
    const { stdout, stderr, exitCode } = await bash.exec(command, { rawScript: true });
    const after = await readAll();
    parentPort.postMessage({
      output: (stdout + stderr).slice(0, maxOutputCharacters + 1),
      exitCode,
      written: [...after].filter(([path, content]) => !path.startsWith("/dev/") && !before.get(path)?.equals(content)),
      removed: files.map(([path]) => path).filter((path) => before.has(path) && !after.has(path)),
    });
  });`;

function stopped(why: string, exitCode = 1): Outcome {
  return { output: `${why} No file was changed.`, exitCode, written: [], removed: [] };
}

function withinWriteLimit(outcome: Outcome): Outcome {
  const bytes = outcome.written.reduce((sum, [, content]) => sum + content.length, 0);
  if (bytes <= MAX_WRITTEN_BYTES) return outcome;
  return stopped(`The command wrote more than ${MAX_WRITTEN_BYTES / MEGABYTE} MB.`);
}

/**
 * Runs just-bash on a thread of its own. A command that never yields can then be ended, and cannot hold up the
 * worker's heartbeat. The time limit starts once the shell has loaded.
 */
export async function runShell(job: Job, timeoutMs: number, signal?: AbortSignal): Promise<Outcome> {
  signal?.throwIfAborted();
  // Its CommonJS build cannot find the worker that sqlite3 needs.
  const folder = dirname(createRequire(import.meta.url).resolve("just-bash"));
  const worker = new Worker(PROGRAM, {
    eval: true,
    env: {},
    execArgv: [],
    workerData: { ...job, limits: LIMITS, library: pathToFileURL(join(folder, "index.js")).href },
    resourceLimits: { maxOldGenerationSizeMb: HEAP_MEGABYTES },
  });
  const ended = new AbortController();
  let timer: NodeJS.Timeout | undefined;
  try {
    return await new Promise<Outcome>((resolve, reject) => {
      const late = stopped(`The command was stopped after ${timeoutMs / 1000} s.`, TIMED_OUT);
      signal?.addEventListener("abort", () => reject(signal.reason), { signal: ended.signal });
      worker.on("message", (message: Outcome | "started") => {
        if (message === "started") timer = setTimeout(resolve, timeoutMs, late);
        else resolve(withinWriteLimit(message));
      });
      worker.on("error", (error) => resolve(stopped(`The shell failed: ${errorMessage(error)}.`)));
      worker.on("exit", () => resolve(stopped("The shell ended without a result.")));
    });
  } finally {
    clearTimeout(timer);
    ended.abort();
    await worker.terminate();
  }
}
