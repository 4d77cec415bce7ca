import { GraphInterrupt, type Interrupt } from "@langchain/langgraph";
import type { RunFailure } from "../run/run-contract";

/** No interrupt of a tool's can have this in its id: theirs are hexadecimal. */
export const GATE_KEY_PREFIX = "call-";

/**
 * Pauses the graph until the action with this key changes. Unlike `interrupt()` it takes no resume value,
 * so nothing sent to the graph can stand in for a decision.
 */
export function waitFor(key: string, others: Interrupt[] = []): GraphInterrupt {
  return new GraphInterrupt([...others, { id: key, value: null }]);
}

export function isGateInterrupt({ id }: Interrupt): boolean {
  return id?.startsWith(GATE_KEY_PREFIX) ?? false;
}

export const HALT_ID = `${GATE_KEY_PREFIX}halt`;

/**
 * Ends the run once the calls that are still going have finished. A thrown error would abort those, and
 * middleware might retry it.
 */
export function haltWith(failure: RunFailure): GraphInterrupt {
  return new GraphInterrupt([{ id: HALT_ID, value: failure }]);
}
