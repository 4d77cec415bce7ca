import { readState } from "@/lib/agent/history/read-state";
import { changedFiles } from "@/lib/agent/history/state-files";
import { AppError } from "@/lib/domain/errors";
import type { Actor } from "@/lib/domain/people";
import type { ComparedSide, Comparison } from "@/lib/domain/timeline";
import { Prisma, type Thread } from "@/lib/infra/generated/client";
import { momentOf } from "../steps/get-state";
import { lineageOf, visibleSteps } from "../steps/lineage";
import { readSteps } from "../steps/read-steps";
import { stepViews } from "../steps/step-views";
import { sumUsage } from "../steps/thread-usage";
import { findThread } from "../threads/find-thread";
import { getThread } from "../threads/get-thread";
import { lastClosedBefore } from "./fork-point";

const STEPS_SHOWN = 200;

/** The last tick of the history that both threads have. */
function partingTick(left: Thread, right: Thread): number {
  const [a = [], b = []] = [left, right].map((thread) => [
    ...lineageOf(thread),
    { threadId: thread.id, upTo: Infinity },
  ]);
  let tick = 0;
  for (const [i, mine] of a.entries()) {
    const theirs = b[i];
    if (mine.threadId !== theirs?.threadId) break;
    tick = Math.min(mine.upTo, theirs.upTo);
    if (mine.upTo !== theirs.upTo) break;
  }
  return tick;
}

async function sideAfter(actor: Actor, thread: Thread, tick: number): Promise<ComparedSide> {
  const where = { OR: [{ closedSeq: null }, { closedSeq: { gt: tick } }] };
  const steps = await readSteps(thread, { where, order: "asc", take: STEPS_SHOWN + 1 });
  return {
    thread: await getThread(actor, { threadId: thread.id }),
    steps: await stepViews(actor, steps.slice(0, STEPS_SHOWN)),
    hasMore: steps.length > STEPS_SHOWN,
    usage: await sumUsage(Prisma.sql`${visibleSteps(thread)} AND "closedSeq" > ${tick}`),
  };
}

/** Two threads of one family, from where they part. */
export async function compareThreads(
  actor: Actor,
  input: { threadId: string; otherId: string },
): Promise<Comparison> {
  const [left, right] = await Promise.all([
    findThread(actor, input.threadId),
    findThread(actor, input.otherId),
  ]);
  if (left.familyId !== right.familyId || left.id === right.id) {
    throw new AppError("not_found", "Only two different threads of one family of forks can be compared.");
  }
  const tick = partingTick(left, right);
  const [shared, leftState, rightState, ...sides] = await Promise.all([
    lastClosedBefore(left, tick + 1),
    readState(momentOf(left)),
    readState(momentOf(right)),
    sideAfter(actor, left, tick),
    sideAfter(actor, right, tick),
  ]);
  const [lastShared = null] = await stepViews(actor, shared ? [shared] : []);
  return { lastShared, sides, files: changedFiles(leftState.after, rightState.after) };
}
