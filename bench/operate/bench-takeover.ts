import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { begin, settled } from "@/test/harness/drive";
import { call } from "@/test/harness/plan-model";
import { createDatabase } from "@/test/harness/postgres";
import { until } from "@/test/harness/until";
import { startCluster } from "@/test/processes/cluster";
import { ms, printTable, timed, verdict } from "../measure";

/** Kills a worker in the middle of a model call, and times the thread's end on the other. */
export async function benchTakeover(serverUrl: string): Promise<void> {
  const folder = mkdtempSync(join(tmpdir(), "countersign-bench-"));
  const { ledger, spawn, close } = await startCluster(await createDatabase(serverUrl), folder);
  const samples: number[] = [];
  let worker = spawn("worker");
  await worker.ready;
  for (let round = 1; round <= 3; round++) {
    ledger.raise("it");
    const threadId = await begin(call("say", { text: "hold it" }));
    await until("the model is called", () => ledger.read("held").length === round);
    const other = spawn("worker");
    await other.ready;
    await worker.kill();
    ledger.lower("it");
    samples.push(await timed(() => settled(threadId)));
    worker = other;
  }
  await close();
  rmSync(folder, { recursive: true });
  const slowest = Math.max(...samples);
  printTable([
    ["A killed worker's thread", "Slowest of 3", "Target", ""],
    ["Finished by another", ms(slowest), "within 15 s", verdict(slowest <= 15_000)],
  ]);
}
