import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { createDatabase } from "@/test/harness/postgres";
import { bytes, median, ms, printTable, timed, times, verdict } from "../measure";
import { openOurs } from "./ours";
import { openStock } from "./stock";
import type { Side } from "./workload";

type Figure = "bytes" | "turn" | "decision" | "page" | "fork" | "forkBytes" | "first";
type Subject = {
  name: string;
  side: Side;
  url: string;
  turns: number;
  threadId: string;
  samples: Record<string, number[]>;
};

async function grow(name: string, side: Side, url: string, turns: number): Promise<Subject> {
  console.log(`Growing a thread of ${turns} turns: ${name}`);
  const before = await side.bytesOnDisk();
  const threadId = await side.turn();
  for (let turn = 1; turn < turns; turn++) await side.turn(threadId);
  return { name, side, url, turns, threadId, samples: { bytes: [(await side.bytesOnDisk()) - before] } };
}

/** Round by round over all the threads, so that whatever else the machine does falls on each alike. */
async function sample(
  subjects: Subject[],
  figure: Figure,
  rounds: number,
  measure: (subject: Subject) => Promise<number>,
): Promise<void> {
  for (let round = 0; round < rounds; round++) {
    for (const subject of subjects)
      subject.samples[figure] = [...(subject.samples[figure] ?? []), await measure(subject)];
  }
}

async function firstTurn({ name, url, threadId }: Subject): Promise<number> {
  const args = ["scripts/run-ts.mjs", "bench/history/first-turn.ts", name, url, threadId];
  return Number((await promisify(execFile)(process.execPath, args)).stdout);
}

function report(subjects: Subject[], sizes: number[]): void {
  const of = (name: string, figure: Figure, turns: number): number =>
    median(
      subjects.find((subject) => subject.name === name && subject.turns === turns)?.samples[figure] ?? [],
    );
  const row = (label: string, figure: Figure, format: (value: number) => string): string[] => [
    label,
    ...sizes.map((turns) =>
      [of("ours", figure, turns), of("stock", figure, turns)].filter(Number.isFinite).map(format).join(" / "),
    ),
  ];
  printTable([
    ["Ours / stock", ...sizes.map((turns) => `${turns} turns`)],
    row("Bytes on disk", "bytes", bytes),
    row("One turn", "turn", ms),
    row("Decision to tool start", "decision", ms),
    row("Newest page of the timeline", "page", ms),
    row("A fork, ours only", "fork", ms),
    row("Bytes that a fork adds, ours only", "forkBytes", bytes),
    row("First turn in a fresh process", "first", ms),
  ]);
  if (!sizes.includes(500)) return;

  const beats = (label: string, figure: Figure, target: number): string[] => {
    const ratio = of("stock", figure, 500) / of("ours", figure, 500);
    return [`${label}: stock over ours`, `at least ${target}×`, times(ratio), verdict(ratio >= target)];
  };
  const grows = (label: string, figure: Figure, from: number, target: number): string[] => {
    const ratio = of("ours", figure, 500) / of("ours", figure, from);
    return [
      `${label}: over ours at ${from} turns`,
      `at most ${target}×`,
      times(ratio),
      verdict(ratio <= target),
    ];
  };
  const atTen = of("stock", "turn", 10) / of("ours", "turn", 10);
  const [short, added] = [of("ours", "decision", 10), of("ours", "forkBytes", 500)];
  printTable([
    ["At 500 turns", "Target", "Measured", ""],
    beats("Bytes", "bytes", 30),
    grows("Bytes", "bytes", 100, 5.5),
    beats("One turn", "turn", 10),
    ["One turn at 10 turns: stock over ours", "at least 1×", times(atTen), verdict(atTen >= 1)],
    grows("One turn", "turn", 10, 2.5),
    beats("Decision to tool start", "decision", 10),
    ["Decision to tool start at 10 turns", "under 50 ms", ms(short), verdict(short < 50)],
    beats("Newest page", "page", 100),
    ["Bytes that a fork adds", "under 100 KB", bytes(added), verdict(added < 100_000)],
    grows("A fork", "fork", 10, 2),
    beats("First turn", "first", 1),
  ]);
}

export async function benchHistory(serverUrl: string, quick: boolean): Promise<void> {
  const sizes = quick ? [10, 100] : [10, 100, 500];
  const [ourUrl, stockUrl] = [await createDatabase(serverUrl), await createDatabase(serverUrl)];
  const [ours, stock] = [await openOurs(ourUrl), await openStock(stockUrl)];
  const subjects: Subject[] = [];
  for (const turns of sizes)
    subjects.push(await grow("ours", ours, ourUrl, turns), await grow("stock", stock, stockUrl, turns));
  const only = (name: string): Subject[] => subjects.filter((subject) => subject.name === name);

  console.log("Timing");
  // Stock's large reads leave garbage that would be collected during our turns, so the sides take turns in blocks.
  for (const group of [only("ours"), only("stock")]) {
    const rounds = group[0]?.name === "ours" ? 9 : 5;
    await sample(group, "page", rounds, ({ side, threadId }) => timed(() => side.newestPage(threadId)));
    await sample(group, "turn", rounds, ({ side, threadId }) => timed(() => side.turn(threadId)));
    await sample(group, "decision", rounds, ({ side, threadId }) => side.decisionToStart(threadId));
  }
  await sample(only("ours"), "fork", 9, async ({ threadId, samples }) => {
    const fork = await ours.fork(threadId);
    samples.forkBytes = [fork.bytes];
    return fork.ms;
  });
  await Promise.all([ours.close(), stock.close()]);
  await sample(subjects.slice(-2), "first", 3, firstTurn);
  report(subjects, sizes);
}
