import { setMaxListeners } from "node:events";
import { RunHalted } from "@/lib/agent/run/run-contract";
import { log } from "@/lib/infra/log";
import { type Claim, claimThread, currentEpochs, runThread } from "@/lib/server/runs/run-thread";
import { logFailure } from "./repeat";

type Active = { threadId: string; epoch: number; abort: AbortController };

/** The runs of one worker. A job only claims a thread; the run goes on here, under the thread's lease. */
export class Runs {
  readonly #active = new Set<Active>();
  /** One for each claim or run in progress. */
  readonly #slots = new Set<Promise<unknown>>();
  readonly #drain = new AbortController();
  #turnedAway = false;

  constructor(
    private readonly workerId: string,
    private readonly capacity: number,
  ) {
    // Each run listens for the drain, and each of a run's parallel calls for its abort.
    setMaxListeners(Math.max(capacity, 1_000));
    setMaxListeners(0, this.#drain.signal);
  }

  get threadIds(): string[] {
    return [...this.#active].map((run) => run.threadId);
  }

  /** Starts a run of the thread, or of the one that has waited longest, and says whether it did. */
  async advance(threadId?: string): Promise<boolean> {
    if (this.#drain.signal.aborted) return false;
    if (this.#slots.size >= this.capacity) {
      this.#turnedAway = true;
      return false;
    }
    const claiming = claimThread(this.workerId, threadId);
    const slot = claiming
      .then((claim) => claim && this.#run(claim))
      .catch(() => {})
      .finally(() => {
        this.#slots.delete(slot);
        if (this.#turnedAway) this.fill().catch((error) => logFailure("Claiming a thread", error));
      });
    this.#slots.add(slot);
    return (await claiming) !== null;
  }

  /** Takes up threads that are due, whether their jobs were turned away, lost or never made. */
  async fill(): Promise<void> {
    this.#turnedAway = false;
    while (await this.advance());
  }

  async #run(claim: Claim): Promise<void> {
    const run = { threadId: claim.thread.id, epoch: claim.thread.epoch, abort: new AbortController() };
    this.#active.add(run);
    log.info({ threadId: run.threadId }, "A run started");
    try {
      await runThread(claim, run.abort, this.#drain.signal);
    } catch (error) {
      logFailure("Ending a run", error, { threadId: run.threadId });
    } finally {
      this.#active.delete(run);
    }
  }

  /** Aborts the thread's runs from before this epoch. They could not write anyway, but their tools should stop. */
  fence(threadId: string, epoch: number): void {
    for (const run of this.#active) {
      if (run.threadId === threadId && run.epoch < epoch)
        run.abort.abort(new RunHalted("The run has lost its thread"));
    }
  }

  /** Makes up for a notice that was missed. */
  async fenceStale(): Promise<void> {
    const { threadIds } = this;
    if (threadIds.length === 0) return;
    const epochs = await currentEpochs(threadIds);
    for (const threadId of threadIds) this.fence(threadId, epochs.get(threadId) ?? Infinity);
  }

  /** Lets running tools finish, and hands their threads on. */
  async drain(): Promise<void> {
    this.#drain.abort();
    await Promise.all(this.#slots);
  }
}
