import { execFile } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import pg from "pg";
import { call, plan } from "@/test/harness/plan-model";
import { createDatabase } from "@/test/harness/postgres";
import { apiClient, spawnCommand, watchEvents } from "@/test/harness/process";
import { ms, percentile, printTable } from "../measure";

const IN_FLIGHT = 200;
const STREAMS = 50;
const TOKEN = "a-token-for-a-scratch-database-only";
const PATIENCE_MS = 120_000;

async function megabytesOf(pids: number[]): Promise<number[]> {
  const { stdout } = await promisify(execFile)("ps", ["-o", "pid=,rss=", "-p", pids.join(",")]);
  const byPid = new Map(
    stdout
      .trim()
      .split("\n")
      .map((line) => line.trim().split(/\s+/).map(Number) as [number, number]),
  );
  return pids.map((pid) => Math.round((byPid.get(pid) ?? 0) / 1024));
}

type Tally = { toInbox: number[]; decidedAt: Map<string, number>; errors: string[] };

/** One thread's life: a message, a proposal that is heard of on a stream, an approval, and the last reply. */
async function oneThread(
  api: ReturnType<typeof apiClient>,
  heard: EventEmitter,
  tally: Tally,
): Promise<void> {
  const signal = AbortSignal.timeout(PATIENCE_MS);
  async function must(answering: Promise<{ status: number; body }>) {
    const { status, body } = await answering;
    if (status >= 300) throw new Error(`${status} ${body.error?.message}`);
    return body;
  }
  /** Reads again after each event of the thread, as a page does, until there is something to read. */
  async function follow(type: string, id: string, read: () => Promise<unknown>) {
    for (;;) {
      const next = once(heard, `${type} ${id}`, { signal });
      next.catch(() => {});
      const value = await read();
      if (value) return value;
      await next;
    }
  }
  const { id } = await must(
    api.post("/threads", { agent: "load", message: plan(call("pay", { amount: 1 })) }),
  );
  const action = await follow(
    "action",
    id,
    async () => (await must(api.get(`/actions?threadId=${id}`))).items[0],
  );
  tally.toInbox.push(Date.now() - Date.parse(action.createdAt));
  tally.decidedAt.set(action.id, Date.now());
  await must(api.post(`/actions/${action.id}/decision`, { type: "approve" }));
  await follow("thread", id, async () =>
    ["idle", "failed"].includes((await must(api.get(`/threads/${id}`))).status),
  );
}

async function runLoad(serverUrl: string, workers: number, threads: number): Promise<string[]> {
  const databaseUrl = await createDatabase(serverUrl);
  const env = {
    DATABASE_URL: databaseUrl,
    COUNTERSIGN_SECRET: TOKEN,
    COUNTERSIGN_ADMIN_TOKEN: TOKEN,
    COUNTERSIGN_CONCURRENCY: `${IN_FLIGHT}`,
    COUNTERSIGN_CONFIG: fileURLToPath(new URL("../countersign.config.ts", import.meta.url)),
  };
  const processes = [spawnCommand(["start"], { ...env, COUNTERSIGN_WORKER: "off" })];
  for (let i = 0; i < workers; i++) processes.push(spawnCommand(["worker"], env));
  const [url] = await Promise.all(processes.map((one) => one.ready));
  const heard = new EventEmitter().setMaxListeners(0);
  await watchEvents(url, TOKEN, (event) => heard.emit(`${event.type} ${event.threadId}`));
  for (let i = 1; i < STREAMS; i++) await watchEvents(url, TOKEN, () => {});

  const tally: Tally = { toInbox: [], decidedAt: new Map(), errors: [] };
  const memory: number[][] = [];
  const sampler = setInterval(
    async () => memory.push(await megabytesOf(processes.map(({ pid }) => pid))),
    500,
  );
  const began = performance.now();
  let left = threads;
  async function keepOneInFlight(): Promise<void> {
    while (left-- > 0)
      await oneThread(apiClient(url, TOKEN), heard, tally).catch((error) => tally.errors.push(error.message));
  }
  await Promise.all(Array.from({ length: IN_FLIGHT }, keepOneInFlight));
  const seconds = (performance.now() - began) / 1000;
  clearInterval(sampler);

  const client = new pg.Client(databaseUrl);
  await client.connect();
  const { rows } = await client.query(`SELECT id, "startedAt" FROM actions WHERE status = 'succeeded'`);
  const failed = await client.query("SELECT FROM runs WHERE error IS NOT NULL").finally(() => client.end());
  await Promise.all(processes.map((one) => one.kill("SIGTERM")));
  const logged = processes
    .flatMap(({ stderr }) => stderr.split("\n"))
    .filter((line) => line.includes('"level":"error"'));
  for (const problem of [...tally.errors, ...logged].slice(0, 5)) console.log(problem);

  const toStart = rows.map(({ id, startedAt }) => startedAt.getTime() - (tally.decidedAt.get(id) ?? NaN));
  const quarter = Math.ceil(memory.length / 4);
  const peaks = (pick: (sample: number[]) => number[]): string =>
    [0, 1, 2, 3]
      .map((i) => Math.max(...memory.slice(i * quarter, (i + 1) * quarter).flatMap(pick)))
      .join(", ");
  return [
    `${workers}`,
    `${rows.length} of ${threads}`,
    `${tally.errors.length + logged.length + (failed.rowCount ?? 0)}`,
    (rows.length / seconds).toFixed(1),
    ms(percentile(toStart, 0.95)),
    ms(percentile(tally.toInbox, 0.95)),
    peaks((sample) => sample.slice(0, 1)),
    peaks((sample) => sample.slice(1)),
  ];
}

export async function benchLoad(serverUrl: string, quick: boolean): Promise<void> {
  const threads = quick ? 400 : 1_200;
  console.log(`Load: ${IN_FLIGHT} threads in flight, ${STREAMS} open streams, and a model that takes 1 s`);
  printTable([
    [
      "Workers",
      "Threads done",
      "Errors",
      "Threads a second",
      "p95 decision to tool start",
      "p95 proposal to inbox",
      "Web: peak MB by quarter",
      "Worker: peak MB by quarter",
    ],
    await runLoad(serverUrl, 1, threads),
    await runLoad(serverUrl, 2, threads),
  ]);
}
