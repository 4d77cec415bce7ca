import { GraphInterrupt, type Interrupt } from "@langchain/langgraph";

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
