import fc from "fast-check";
import { expect, test } from "vitest";
import { HOLD_MS, nextTick, READING_MS, START, step } from "./intent";

const ROLES = { a: "approves", e: "opens", r: "opens", s: "opens", j: "moves", k: "moves", " ": "space" };
const roleOf = (key) => ROLES[key] ?? ("xduct".includes(key) ? "other" : "none");

/** A page with one card that has been read, and a clock. It notes what gets approved. */
function desk() {
  let [state, now] = [START, 0];
  const approved = [];
  function feed(input) {
    const held = state.keyboard.is === "holding" && state.keyboard.id;
    const result = step(state, input, now);
    state = result.state;
    if (result.go && (held || input.type === "attempt")) approved.push(held || input.id);
    return result.go;
  }
  function wait(ms) {
    const until = now + ms;
    while (nextTick(state) <= until) {
      now = Math.max(now, nextTick(state));
      feed({ type: "tick" });
    }
    now = until;
  }
  const attempt = (act, more = {}) =>
    feed({ type: "attempt", id: "card", act, asIs: true, hasDraft: false, ...more });
  const press = (key) =>
    feed({ type: "letter", role: roleOf(key) }) && key === "a" && attempt({ by: "letter" });
  const show = (version, asked = true) => feed({ type: "show", id: "card", version, asked });
  show("1");
  wait(READING_MS);
  return {
    feed,
    wait,
    attempt,
    press,
    show,
    approved,
    now: () => now,
    refusal: () => state.cards.card.refusal,
  };
}

const key = fc.constantFrom(..."aaaajkersxdu nbo,");

test("one deliberate letter approves, though its card has gone by then", () => {
  const { press, wait, feed, approved } = desk();
  press("a");
  feed({ type: "remove", id: "card" });
  wait(HOLD_MS - 1);
  expect(approved).toHaveLength(0);
  wait(1);
  expect(approved).toHaveLength(1);
});

test("a word approves nothing, however soon after an approval it begins", () => {
  const { press, wait, show, approved } = desk();
  press("a");
  wait(HOLD_MS);
  show("2");
  wait(READING_MS);
  for (const each of "amount") press(each);
  wait(5_000);
  expect(approved).toHaveLength(1);
});

test("a card that has moved must be seen anew", () => {
  const { feed, attempt } = desk();
  feed({ type: "shift" });
  expect(attempt({ by: "choice" })).toBeFalsy();
});

test("once a box was asked for, no typing approves, however slow, unless it pauses before a j or a k", () => {
  const stroke = fc.record({ key, gap: fc.integer({ min: 0, max: 1_499 }), newCard: fc.boolean() });
  fc.assert(
    fc.property(fc.array(stroke, { maxLength: 60 }), (strokes) => {
      const { press, wait, show, approved } = desk();
      press("r");
      for (const [index, { key, gap, newCard }] of strokes.entries()) {
        if (newCard) show(String(index));
        wait(gap);
        press(key);
      }
      wait(5_000);
      expect(approved).toEqual([]);
    }),
    { seed: 14, numRuns: 1_000 },
  );
});

test("a word that is typed with no box asked for approves nothing, even if it begins with the key", () => {
  const stroke = fc.record({ key, gap: fc.integer({ min: 0, max: HOLD_MS / 2 - 1 }) });
  fc.assert(
    fc.property(fc.array(stroke, { minLength: 1, maxLength: 30 }), (strokes) => {
      // The same key twice is a bounce, and the bar of a focused button is no letter.
      fc.pre(strokes[0].key !== " " && !(strokes[0].key === "a" && strokes[1]?.key === "a"));
      const { press, wait, approved } = desk();
      for (const { key, gap } of strokes) {
        wait(gap);
        press(key);
      }
      press("n");
      wait(5_000);
      expect(approved).toEqual([]);
    }),
    { seed: 14, numRuns: 1_000 },
  );
});

test("Escape ends typing", () => {
  const { press, wait, feed, approved } = desk();
  for (const each of "rno") press(each);
  feed({ type: "escape" });
  wait(READING_MS);
  press("a");
  wait(HOLD_MS);
  expect(approved).toHaveLength(1);
});

test("a version that nobody asked for stays disarmed, however long it is in view", () => {
  const { show, wait, attempt, feed, refusal } = desk();
  show("2", false);
  wait(60_000);
  expect(attempt({ by: "choice" })).toBeFalsy();
  expect(refusal()).toBe("changed");
  feed({ type: "press", on: "card" });
  wait(READING_MS);
  expect(attempt({ by: "choice" })).toBe(true);
});

test("a new version calls off an approval that is being held", () => {
  const { show, wait, press, approved } = desk();
  press("a");
  show("2", false);
  wait(5_000);
  expect(approved).toEqual([]);
});

test("time in a hidden tab is not reading", () => {
  const { feed, wait, attempt } = desk();
  feed({ type: "visible", visible: false });
  wait(60_000);
  feed({ type: "visible", visible: true });
  expect(attempt({ by: "choice" })).toBeFalsy();
});

test("a control that came to the pointer is not pressed by it, and one that the pointer came to is", () => {
  const { feed, wait, attempt, now, refusal } = desk();
  const click = (underSince, clicks = 1) => attempt({ by: "pointer", clicks, underSince }, { asIs: false });
  feed({ type: "move", x: 10, y: 10, slack: 4 });
  wait(50);
  const appeared = now();
  wait(100);
  feed({ type: "move", x: 12, y: 11, slack: 4 });
  expect(click(appeared)).toBeFalsy();
  expect(refusal()).toBe("slip");
  feed({ type: "move", x: 40, y: 10, slack: 4 });
  expect(click(appeared, 2)).toBeFalsy();
  expect(click(appeared)).toBe(true);
});

test("a form that came back from a draft is not sent by the keys that were meant for the last card", () => {
  const { show, wait, attempt } = desk();
  const send = (inside) => attempt({ by: "chord", inside }, { asIs: false, hasDraft: true });
  show("2");
  expect(send(false)).toBeFalsy();
  expect(send(true)).toBe(true);
  wait(READING_MS);
  expect(send(false)).toBe(true);
});
