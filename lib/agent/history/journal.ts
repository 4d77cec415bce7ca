import { setImmediate } from "node:timers/promises";
import type { HistoryChange, Proposal, Statement } from "../run/run-contract";
import { mergeStatements } from "./merge-statements";

export type Entry = Omit<HistoryChange, "statements" | "asked"> & { asked: Promise<Proposal[]>[] };

/** Commits a run's writes in the order that they were made. Those that wait together commit together. */
export class Journal {
  #waiting: (Entry & { statements: Promise<Statement[]> })[] = [];
  #last: Promise<void> = Promise.resolve();

  constructor(private readonly record: (change: HistoryChange) => Promise<void>) {}

  /** After one failure every later append fails too, so history never has a gap. */
  append(entry: Entry, statements: Promise<Statement[]>): Promise<void> {
    for (const later of [statements, ...entry.asked]) later.catch(() => {});
    if (this.#waiting.push({ ...entry, statements }) === 1) {
      // A task's output and the checkpoint after it are made in one turn of the event loop.
      this.#last = this.#last.then(() => setImmediate()).then(() => this.#flush());
    }
    return this.#last;
  }

  /** Settles once all that was appended has been committed. */
  flushed(): Promise<void> {
    return this.#last;
  }

  async #flush(): Promise<void> {
    const entries = this.#waiting;
    this.#waiting = [];
    const { frontier, clock } = entries.at(-1) as Entry;
    const statements = await Promise.all(entries.map((entry) => entry.statements));
    await this.record({
      statements: mergeStatements(statements.flat()),
      steps: entries.flatMap((entry) => entry.steps),
      asked: (await Promise.all(entries.flatMap((entry) => entry.asked))).flat(),
      frontier,
      clock,
    });
  }
}
