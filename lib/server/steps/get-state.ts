import { z } from "zod";
import { type Moment, readState, type State } from "@/lib/agent/history/read-state";
import { toStateView } from "@/lib/agent/history/state-view";
import { parseInput } from "@/lib/domain/errors";
import type { Frontier } from "@/lib/domain/frontier";
import { positionCursorSchema } from "@/lib/domain/page";
import type { Actor } from "@/lib/domain/people";
import type { StateView } from "@/lib/domain/timeline";
import { db } from "@/lib/infra/database";
import type { Step, Thread } from "@/lib/infra/generated/client";
import { rewritesOf } from "../forks/rewrites";
import { findThread } from "../threads/find-thread";
import { findStep } from "./find-step";

export const getStateSchema = z.object({
  /** Without one, the state now. */
  stepId: z.string().optional(),
  /** The index of a message, to get those before it. */
  before: positionCursorSchema,
});

/** Just after the step, or now if there is none or it has not ended. */
export function momentOf(thread: Thread, step?: Step): Moment {
  const pin = (step?.pin ?? thread.frontier) as Frontier;
  const namespace = step && step.namespace in pin ? step.namespace : "";
  return {
    threadId: step?.threadId ?? thread.id,
    familyId: thread.familyId,
    agent: thread.agent,
    pin,
    namespace,
  };
}

export async function stateAt(
  actor: Actor,
  threadId: string,
  stepId: string | undefined,
): Promise<{ before: State; after: State; thread: Thread; namespace: string }> {
  const thread = await findThread(actor, threadId);
  const step = stepId === undefined ? undefined : await findStep(thread, stepId);
  const moment = momentOf(thread, step);
  const { before, after } = await readState(moment);
  return { before: step?.pin ? before : after, after, thread, namespace: moment.namespace };
}

/** It revives a checkpoint, so it is made on request and never for a whole page. */
export async function getState(
  actor: Actor,
  input: z.input<typeof getStateSchema> & { threadId: string },
): Promise<StateView> {
  const query = parseInput(getStateSchema, input);
  const { before, after, thread, namespace } = await stateAt(actor, input.threadId, query.stepId);
  const rewrites = await rewritesOf(db(), thread);
  return toStateView(before, after, { namespace, rewrites, messagesBefore: query.before });
}
