import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { spawnCommand } from "../harness/process";
import { dataFolder } from "../harness/scratch";
import { until } from "../harness/until";

/** Never answers, and outlives both its input and a polite signal. */
const STUBBORN = `
require("node:fs").writeFileSync(process.argv[1], String(process.pid));
process.on("SIGTERM", () => {});
setTimeout(() => {}, 120_000);`;

function isAlive(pid) {
  try {
    // In a container, nothing may collect a process whose parent has gone.
    if (existsSync("/proc/self")) return !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

test.each(["SIGTERM", "SIGKILL"])(
  "a hung server behind a shell ends when the app gets %s",
  async (signal) => {
    const folder = dataFolder();
    const [config, pidFile] = [join(folder, "config.mjs"), join(folder, "pid")];
    const hung = {
      command: "sh",
      args: ["-c", '"$0" -e "$1" "$2"; true', process.execPath, STUBBORN, pidFile],
    };
    writeFileSync(config, `export default ${JSON.stringify({ agents: { one: { mcpServers: { hung } } } })}`);
    const app = spawnCommand(["start"], { COUNTERSIGN_DATA_DIR: folder, COUNTERSIGN_CONFIG: config });
    const pid = await until("the server starts", () => Number(readFileSync(pidFile, "utf8")));
    expect(isAlive(pid)).toBe(true);
    await app.kill(signal);
    await expect.poll(() => isAlive(pid)).toBe(false);
  },
);
