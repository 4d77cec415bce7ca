import { agents } from "@/lib/agent/registry";
import type { RunEnd } from "@/lib/agent/run/run-contract";
import type { Frontier } from "@/lib/domain/frontier";
import { log } from "@/lib/infra/log";
import { metrics } from "@/lib/infra/metrics";
import type { Claim } from "./claim-thread";
import { Lease } from "./lease";
import { releaseThread } from "./release-thread";
import { createRunStore } from "./run-store";

/** A tool that kills its worker would otherwise kill every worker in turn, for ever. */
const MAX_ATTEMPTS = 10;

async function run({ thread, ...given }: Claim, abort: AbortController, drain: AbortSignal): Promise<RunEnd> {
  const agent = agents.get().get(thread.agent);
  if (!agent)
    return { type: "failed", error: `The config has no agent ${thread.agent}. Restore it, then retry.` };
  if (thread.attempts > MAX_ATTEMPTS) {
    const error = `The run was cut off ${MAX_ATTEMPTS} times at one step. A tool may be crashing the worker: see its log.`;
    return { type: "failed", error };
  }
  const { id: threadId, familyId, clock, midTurn } = thread;
  const store = createRunStore(new Lease(thread, abort));
  const frontier = thread.frontier as Frontier;
  return agent.run({ ...given, threadId, familyId, frontier, clock, midTurn, store, abort, drain });
}

/** Runs a claimed thread until it finishes, fails or waits, and then gives it up. */
export async function runThread(claim: Claim, abort: AbortController, drain: AbortSignal): Promise<void> {
  const { id: threadId, agent, dueAt, attempts } = claim.thread;
  if (dueAt && attempts === 1) metrics.queueDelay.observe(Math.max(0, Date.now() - dueAt.getTime()) / 1000);
  const stopTimer = metrics.runTime.startTimer({ agent });
  const end = await run(claim, abort, drain);
  log.info({ threadId, agent, end: end.type, seconds: stopTimer({ end: end.type }) }, "A run ended");
  await releaseThread(claim.thread, end);
}
