import { useLayoutEffect, useRef } from "react";
import type { Act, Role } from "@/lib/domain/intent";
import { feed, isBox } from "./use-intent";

export type Command = {
  label: string;
  group: "Decide" | "Queue" | "Timeline" | "Go to" | "General";
  /** As `KeyboardEvent.key` spells it. A capital letter needs Shift. */
  key?: string;
  /** Whether holding the key runs it again. */
  repeats?: boolean;
  role?: Extract<Role, "opens" | "moves">;
  run(act: Act): void;
};

const sources = new Set<{ current: Command[] }>();

/** Offers commands while the component is mounted: by their keys, in the palette and in the list of keys. */
export function useCommands(commands: Command[]): void {
  const source = useRef(commands);
  useLayoutEffect(() => {
    source.current = commands;
  });
  useLayoutEffect(() => {
    sources.add(source);
    return () => void sources.delete(source);
  }, []);
}

export function groupedCommands(): [Command["group"], Command[]][] {
  const all = [...sources].flatMap((source) => source.current);
  return (["Decide", "Queue", "Timeline", "Go to", "General"] as const)
    .map((group): [Command["group"], Command[]] => [group, all.filter((each) => each.group === group)])
    .filter(([, commands]) => commands.length > 0);
}

/** The key that approves. Where nothing can be approved it does nothing, so pressing it too soon costs nothing. */
export const APPROVE_KEY = "a";

function roleOf(key: string, command: Command | undefined): Role {
  if (key === " " || key === "enter") return "space";
  return key === APPROVE_KEY ? "approves" : command ? (command.role ?? "other") : "none";
}

/** Runs the command for a key press, unless the key is part of typing. `covered` if a dialog is on its way. */
export function runShortcut(event: KeyboardEvent, covered: boolean): void {
  const { target, timeStamp } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (event.key === "Escape" || event.key === "Tab")
    return void feed({ type: event.key === "Tab" ? "tab" : "escape" });
  if (!/^(.|Enter|Backspace|Dead|Process)$/u.test(event.key)) return;
  if (event.key === "Enter" && target instanceof Element && target.matches("[role=dialog] button"))
    return void feed({ type: "done" });
  if (covered || isBox(target) || document.querySelector("[role=dialog]"))
    return void feed({ type: "write" });
  // Caps Lock must not turn one command into another.
  const key = event.shiftKey && event.key !== "Enter" ? event.key.toUpperCase() : event.key.toLowerCase();
  const commands = [...sources].flatMap((source) => source.current);
  const command = commands.find((each) => each.key === key);
  const role = roleOf(key, command);
  const isRepeat =
    event.repeat && (role === "space" ? target instanceof HTMLButtonElement : !command?.repeats);
  if (isRepeat) return void event.preventDefault();
  // Only the inbox has keys that decide, so elsewhere a stray letter need not pause the rest.
  const guarded = commands.some(({ group }) => group === "Queue");
  const go = feed({ type: "letter", role }, timeStamp) || !guarded;
  if (command || !go) event.preventDefault();
  if (go) command?.run({ by: "letter" });
}

export function keyLabel(key: string): string {
  return /^[A-Z]$/.test(key) ? `Shift+${key}` : key.toUpperCase();
}
