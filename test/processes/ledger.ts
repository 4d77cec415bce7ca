import { appendFileSync, existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** Files that several processes share: a log of what really happened, and flags that hold work up. */
export function openLedger(folder) {
  const file = join(folder, "ledger.jsonl");
  return {
    folder,
    write: (entry) => appendFileSync(file, `${JSON.stringify({ ...entry, pid: process.pid })}\n`),
    read(event) {
      const lines = existsSync(file) ? readFileSync(file, "utf8").split("\n").slice(0, -1) : [];
      return lines.map((line) => JSON.parse(line)).filter((entry) => entry.event === event);
    },
    raise: (flag) => writeFileSync(join(folder, flag), ""),
    lower: (flag) => rmSync(join(folder, flag), { force: true }),
    isRaised: (flag) => existsSync(join(folder, flag)),
  };
}
