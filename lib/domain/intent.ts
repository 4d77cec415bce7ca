// What the keyboard and the pointer may do. A decision is a deliberate act on a card that the person has had
// time to see, and `step` alone says whether an input is one.

/** How long a card must be in view, with no key pressed and no attempt refused, before it can be approved. */
export const READING_MS = 600;
/** How long an approving letter waits for the rest of a word. */
export const HOLD_MS = 400;
/** After this much silence, a letter that only moves about is no longer part of the typing. */
const PAUSE_MS = 1_500;

export type Keyboard =
  /** Letters are shortcuts. */
  | { is: "free" }
  /** An approving letter was pressed, and may yet turn out to begin a word. */
  | { is: "holding"; id: string }
  /** The person types in a box, or has asked for one. */
  | { is: "writing" }
  /** They type, and no box takes it. */
  | { is: "astray" };

export type Refusal = "unseen" | "changed" | "draft" | "typing" | "slip";

export type Card = {
  version: string;
  /** When its wait began. */
  since: number;
  seen: boolean;
  /** Whether it took another version's place unasked, and the person has not acted on it since. */
  changed: boolean;
  refusal?: Refusal;
};

export type Intent = {
  keyboard: Keyboard;
  letterAt: number;
  /** Whether the focus was put where it is by the last key. */
  tabbed: boolean;
  /** Where the pointer has rested since `at`. */
  pointer: { x: number; y: number; at: number };
  visible: boolean;
  cards: Record<string, Card>;
};

/** What a letter outside a box would do as a shortcut. A `space` is also Enter: either presses a button. */
export type Role = "approves" | "opens" | "moves" | "other" | "space" | "none";

export type Act =
  | { by: "letter" }
  /** Ctrl+Enter, with the focus inside the form that it sends or not. */
  | { by: "chord"; inside: boolean }
  /** `underSince` is when the control came to be where the pointer is. */
  | { by: "pointer"; clicks: number; underSince: number }
  /** A button or a command that was chosen without a pointer. */
  | { by: "choice" };

/** `asIs` is a decision that needs nothing written, and that lets something happen. */
export type Attempt = { id: string; act: Act; asIs: boolean; hasDraft: boolean };

export type Input =
  | { type: "letter"; role: Role }
  | { type: "write" | "tab" | "escape" | "done" | "tick" }
  /** What is on screen has moved. */
  | { type: "shift" }
  | { type: "move"; x: number; y: number; slack: number }
  /** `on` is the card that was pressed, anywhere but on a control that decides. */
  | { type: "press"; on?: string }
  | { type: "visible"; visible: boolean }
  | { type: "show"; id: string; version: string; asked: boolean }
  | { type: "remove"; id: string }
  | ({ type: "attempt" } & Attempt);

/** With `go`, the letter runs its shortcut, the attempt decides, or the attempt that was held does. */
export type Step = { state: Intent; go?: boolean };

const [FREE, ASTRAY] = [{ is: "free" }, { is: "astray" }] as const;

export const START: Intent = {
  keyboard: FREE,
  letterAt: -Infinity,
  tabbed: false,
  pointer: { x: -Infinity, y: -Infinity, at: Infinity },
  visible: true,
  cards: {},
};

function eachCard(state: Intent, change: (card: Card, id: string) => Partial<Card> | false): Intent {
  const cards = Object.entries(state.cards).map(([id, card]) => [id, { ...card, ...change(card, id) }]);
  return { ...state, cards: Object.fromEntries(cards) };
}

const withoutRefusals = (state: Intent): Intent => eachCard(state, () => ({ refusal: undefined }));

/** Whatever takes the keyboard out of `holding`, other than time, calls that approval off. */
function withKeyboard(state: Intent, keyboard: Keyboard): Intent {
  const held = state.keyboard.is === "holding" && state.keyboard.id;
  const next = { ...state, keyboard, tabbed: false };
  return held ? eachCard(next, (_, id) => id === held && { refusal: "typing" }) : next;
}

function letter(before: Intent, role: Role, at: number): Step {
  const { is } = before.keyboard;
  const typing = is === "writing" || is === "astray";
  // An approving letter is judged as an attempt. A second one in the hold is the key's bounce.
  if (role === "approves" && !typing) return { state: before, go: is !== "holding" };
  if (role === "space" && is !== "holding" && (!typing || before.tabbed))
    return { state: withKeyboard(before, FREE), go: true };
  const resumes = role === "moves" && at - before.letterAt >= PAUSE_MS;
  const go = is !== "holding" && role !== "none" && (!typing || resumes);
  const keyboard: Keyboard = !go ? ASTRAY : role === "opens" ? { is: "writing" } : FREE;
  const state = withKeyboard({ ...before, letterAt: at }, keyboard);
  return { state: eachCard(state, () => ({ since: at, seen: false })), go };
}

function refusalOf(state: Intent, { id, act, asIs, hasDraft }: Attempt, at: number): Refusal | undefined {
  const { keyboard, pointer, cards } = state;
  const typing = keyboard.is === "writing" || keyboard.is === "astray";
  const fromOutside = act.by === "chord" && !act.inside;
  if (typing && (act.by === "letter" || fromOutside)) return "typing";
  if (keyboard.is === "astray" && act.by === "choice") return "typing";
  if (act.by === "pointer") {
    const cameToPointer = pointer.at < act.underSince && at - act.underSince < READING_MS;
    if (act.clicks > 1 || cameToPointer) return "slip";
  }
  const card = cards[id];
  if (!card) return "unseen";
  // Whoever writes in a form has seen its card. A form that came back from a draft says nothing of the kind.
  if (!asIs && !fromOutside) return;
  if (asIs && hasDraft) return "draft";
  if (card.changed) return "changed";
  // A busy page hears of a key late, so its own time counts too.
  if (!card.seen || at - card.since < READING_MS) return "unseen";
}

function attempt(before: Intent, given: Attempt, at: number): Step {
  const { id, act } = given;
  const refusal = refusalOf(before, given, at);
  const byLetter = act.by === "letter";
  const state = eachCard({ ...before, ...(byLetter && { letterAt: at }) }, (_, each) => {
    return each === id && (refusal ? { refusal, since: at, seen: false } : { refusal });
  });
  if (refusal) return { state };
  return { state: { ...state, keyboard: byLetter ? { is: "holding", id } : FREE }, go: !byLetter };
}

function tick(before: Intent, at: number): Step {
  const state = eachCard(before, ({ since }) => before.visible && at - since >= READING_MS && { seen: true });
  const go = state.keyboard.is === "holding" && at - state.letterAt >= HOLD_MS;
  return { state: go ? { ...state, keyboard: FREE } : state, go };
}

/** The person has acted on the card, so its wait begins. */
const takeUp = (state: Intent, at: number, only?: string): Intent =>
  eachCard(state, ({ changed }, id) => {
    return (only ?? id) === id && changed && { changed: false, since: at, seen: false, refusal: undefined };
  });

function withCard(before: Intent, id: string, card?: Card): Intent {
  const { [id]: _, ...others } = before.cards;
  // The page moves on during a hold, so only another version calls it off.
  const wasHeld = card && before.keyboard.is === "holding" && before.keyboard.id === id;
  return { ...before, ...(wasHeld && { keyboard: FREE }), cards: card ? { ...others, [id]: card } : others };
}

export function step(state: Intent, input: Input, at: number): Step {
  const isHolding = state.keyboard.is === "holding";
  switch (input.type) {
    case "letter":
      return letter(state, input.role, at);
    case "attempt":
      return attempt(state, input, at);
    case "tick":
      return tick(state, at);
    case "write":
      return { state: withKeyboard({ ...withoutRefusals(state), letterAt: at }, { is: "writing" }) };
    case "tab":
      return { state: { ...state, tabbed: true } };
    case "done":
      return { state: withKeyboard(state, FREE) };
    case "escape":
      return { state: takeUp(withKeyboard(withoutRefusals(state), FREE), at) };
    case "press":
      // A hand that went to the pointer was not typing.
      return { state: takeUp({ ...state, keyboard: FREE }, at, input.on ?? ""), go: isHolding };
    case "shift":
      return { state: eachCard(state, () => ({ since: at, seen: false })) };
    case "move": {
      const { x, y, slack } = input;
      const rests = Math.hypot(x - state.pointer.x, y - state.pointer.y) <= slack;
      return { state: rests ? state : { ...state, pointer: { x, y, at } } };
    }
    case "visible":
      return { state: eachCard({ ...state, visible: input.visible }, () => ({ since: at, seen: false })) };
    case "show": {
      const { id, version, asked } = input;
      const known = state.cards[id];
      if (known?.version === version) return { state };
      const changed = known !== undefined && (known.changed || !asked);
      return { state: withCard(state, id, { version, changed, since: at, seen: false }) };
    }
    case "remove":
      return { state: withCard(state, input.id) };
  }
}

/** When a `tick` will next change something. */
export function nextTick({ keyboard, letterAt, visible, cards }: Intent): number {
  const waits = Object.values(cards).map(({ seen, since }) =>
    seen || !visible ? Infinity : since + READING_MS,
  );
  return Math.min(keyboard.is === "holding" ? letterAt + HOLD_MS : Infinity, ...waits);
}
