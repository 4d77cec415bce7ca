import { useLayoutEffect, useSyncExternalStore } from "react";
import {
  type Attempt,
  type Input,
  type Intent,
  nextTick,
  type Refusal,
  START,
  step,
} from "@/lib/domain/intent";

/** What to do while an approving letter waits to see whether a word follows. */
export type Hold = { began(): void; calledOff(): void };

// A page has one keyboard and one pointer, so it has one state, which outlives its cards.
let state = START;
let held: { work(): void; hold?: Hold } | undefined;
let timer: ReturnType<typeof setTimeout> | undefined;
const listeners = new Set<() => void>();

/** Gives the input to the state machine, and says whether it may take effect. */
export function feed(input: Input, at = performance.now()): boolean {
  const before = state;
  const { state: after, go = false } = step(before, input, at);
  state = after;
  if (after === before || input.type === "move") return go;
  clearTimeout(timer);
  const wait = nextTick(after) - performance.now();
  if (wait < Infinity) timer = setTimeout(() => feed({ type: "tick" }), Math.ceil(wait));
  for (const listener of listeners) listener();
  if (before.keyboard.is === "holding" && after.keyboard.is !== "holding") {
    const confirms = go && (input.type === "tick" || input.type === "press");
    (confirms ? held?.work : held?.hold?.calledOff)?.();
  }
  return go;
}

const BOX = "input:not([type=checkbox], [type=radio]), textarea, select, [contenteditable], form, form *";

export const isBox = (target: EventTarget | null): boolean =>
  target instanceof Element && target.matches(BOX) && !target.matches("[data-decides]");

/** Feeds it all but the keys, which may be shortcuts. */
export function watchPointerAndFocus(signal: AbortSignal): void {
  const options = { signal, capture: true, passive: true };
  function move({ clientX: x, clientY: y, pointerType }: PointerEvent): void {
    feed({ type: "move", x, y, slack: pointerType === "mouse" ? 4 : 32 });
  }
  function press(event: PointerEvent): void {
    move(event);
    const pressed = (event.target as Element).closest<HTMLElement>("[data-card], [data-decides]");
    feed({ type: "press", on: pressed?.dataset.card });
    focus(event);
  }
  function focus({ target }: Event): void {
    if (isBox(target)) feed({ type: "write" });
  }
  const look = (): void => void feed({ type: "visible", visible: !document.hidden });
  addEventListener("pointermove", move, options);
  addEventListener("pointerdown", press, options);
  addEventListener("focusin", focus, options);
  document.addEventListener("visibilitychange", look, { signal });
  look();
}

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export function useIntent<T extends string | boolean | undefined>(select: (intent: Intent) => T): T {
  return useSyncExternalStore(
    subscribe,
    () => select(state),
    () => select(START),
  );
}

export type Guard = {
  seen: boolean;
  changed: boolean;
  /** Why the last attempt came to nothing. */
  refusal: Refusal | undefined;
  /** Whether an approving letter is about to take effect. */
  holding: boolean;
  /** Runs the work if the attempt is a deliberate one. */
  attempt(attempt: Omit<Attempt, "id">, work: () => void, hold?: Hold): void;
};

/** Guards the decisions on one thing that is on screen. A version that was not `asked` for disarms it. */
export function useGuard(id: string, version = "", asked = true): Guard {
  useLayoutEffect(() => void feed({ type: "show", id, version, asked }), [id, version, asked]);
  useLayoutEffect(() => () => void feed({ type: "remove", id }), [id]);
  return {
    seen: useIntent(({ cards }) => cards[id]?.version === version && cards[id].seen),
    changed: useIntent(({ cards }) => cards[id]?.changed === true),
    refusal: useIntent(({ cards }) => cards[id]?.refusal),
    holding: useIntent(({ keyboard }) => keyboard.is === "holding" && keyboard.id === id),
    attempt(attempt, work, hold) {
      if (feed({ type: "attempt", id, ...attempt }, window.event?.timeStamp)) work();
      else if (attempt.act.by === "letter" && state.keyboard.is === "holding") {
        held = { work, hold };
        hold?.began();
      }
    },
  };
}

/** For a card among others. When one changes size or comes into view, all of them have moved, and must be seen anew. */
export function watchShifts(card: HTMLElement): () => void {
  const shift = (): void => void feed({ type: "shift" });
  const observers = [new ResizeObserver(shift), new IntersectionObserver(shift)];
  for (const observer of observers) observer.observe(card);
  return () => {
    for (const observer of observers) observer.disconnect();
  };
}
