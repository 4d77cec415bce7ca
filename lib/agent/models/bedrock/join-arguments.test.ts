import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { joinArguments } from "./join-arguments";

beforeEach(() => vi.useFakeTimers({ toFake: ["performance"] }));
afterEach(() => vi.useRealTimers());

const piece = (contentBlockIndex, input) => ({
  contentBlockDelta: { contentBlockIndex, delta: { toolUse: { input } } },
});
const stop = { messageStop: { stopReason: "tool_use" } };

/** A number among the events is a pause. */
async function joined(...events) {
  async function* arriving() {
    for (const event of events) typeof event === "number" ? vi.advanceTimersByTime(event) : yield event;
  }
  const out = [];
  for await (const event of joinArguments(arriving())) out.push(event);
  return out;
}

test("each call's pieces become one, in their place among the other events", async () => {
  const text = { contentBlockDelta: { contentBlockIndex: 0, delta: { text: "Hi" } } };
  expect(await joined(text, piece(1, '{"a"'), piece(1, ":1}"), piece(2, "{"), piece(2, "}"), stop)).toEqual([
    text,
    piece(1, '{"a":1}'),
    piece(2, "{}"),
    stop,
  ]);
});

test("a slow call still shows signs of life", async () => {
  expect(await joined(piece(0, "a"), 600, piece(0, "b"), piece(0, "c"), stop)).toEqual([
    piece(0, "a"),
    piece(0, "bc"),
    stop,
  ]);
});
