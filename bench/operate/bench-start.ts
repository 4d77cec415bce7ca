import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { median, ms, printTable, verdict } from "../measure";

/** From typing `npm start` in a built clone to the first answer of the health check. */
async function timeStart(dataDir: string): Promise<number> {
  const began = performance.now();
  const env = { ...process.env, PORT: "0", DATABASE_URL: "", COUNTERSIGN_DATA_DIR: dataDir };
  const npm = spawn("npm", ["start"], { env, detached: true, stdio: ["ignore", "pipe", "inherit"] });
  const url = await new Promise((resolve, reject) => {
    npm.once("close", () => reject(new Error("npm start ended before it was ready")));
    npm.stdout.on("data", (text) => {
      const line = /is ready at (\S+)/.exec(text);
      if (line) resolve(line[1]);
    });
  });
  const { ok } = await fetch(`${url}/api/health`);
  const took = performance.now() - began;
  process.kill(-npm.pid, "SIGINT");
  await once(npm, "close");
  if (!ok) throw new Error("The health check failed");
  return took;
}

export async function benchStart(): Promise<void> {
  const dataDir = mkdtempSync(join(tmpdir(), "countersign-bench-"));
  const first = await timeStart(dataDir);
  const later: number[] = [];
  for (let round = 0; round < 5; round++) later.push(await timeStart(dataDir));
  rmSync(dataDir, { recursive: true });
  printTable([
    ["npm start, once built", "New data folder", "Later starts", "Target", ""],
    ["Until healthy", ms(first), ms(median(later)), "within 5 s", verdict(median(later) <= 5_000)],
  ]);
}
