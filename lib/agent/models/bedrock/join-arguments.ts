import type { ConverseStreamOutput } from "@aws-sdk/client-bedrock-runtime";

/** Held for good, the pieces of a long call would look like a stalled stream. */
const HOLD_MS = 500;

/**
 * Joins the pieces in which a tool call's arguments arrive. LangChain builds and merges a whole message for each
 * piece, which is about half the work of receiving a long file, and nobody sees a call before it is complete.
 */
export async function* joinArguments(
  events: AsyncIterable<ConverseStreamOutput>,
): AsyncGenerator<ConverseStreamOutput> {
  let held: { index: number | undefined; input: string; since: number } | undefined;
  for await (const event of events) {
    const { contentBlockIndex: index, delta } = event.contentBlockDelta ?? {};
    const piece = delta?.toolUse?.input;
    if (held && (piece === undefined || index !== held.index || performance.now() - held.since > HOLD_MS)) {
      yield {
        contentBlockDelta: { contentBlockIndex: held.index, delta: { toolUse: { input: held.input } } },
      };
      held = undefined;
    }
    if (piece === undefined) {
      yield event;
    } else {
      held ??= { index, input: "", since: performance.now() };
      held.input += piece;
    }
  }
}
