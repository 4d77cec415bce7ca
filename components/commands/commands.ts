import { useEffect, useRef } from "react";

export type Command = {
  label: string;
  group: "Decide" | "Queue" | "Timeline" | "Go to" | "General";
  /** As `KeyboardEvent.key` spells it. A capital letter needs Shift. */
  key?: string;
  /** Whether holding the key runs it again. */
  repeats?: boolean;
  run(): void;
};

const sources = new Set<{ current: Command[] }>();

/** Offers commands while the component is mounted: by their keys, in the palette and in the list of keys. */
export function useCommands(commands: Command[]): void {
  const source = useRef(commands);
  useEffect(() => {
    source.current = commands;
  });
  useEffect(() => {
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

const TAKES_TEXT =
  "input:not([type=checkbox], [type=radio]), textarea, select, [contenteditable], form, form *";

/** Runs the command for a key press, unless the person is in a form or a dialog. */
export function runShortcut(event: KeyboardEvent): void {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || event.defaultPrevented) return;
  if (event.target instanceof Element && event.target.matches(TAKES_TEXT)) return;
  if (document.querySelector("[role=dialog]")) return;
  // Caps Lock must not turn one command into another.
  const key = event.shiftKey ? event.key.toUpperCase() : event.key.toLowerCase();
  const command = [...sources].flatMap((source) => source.current).find((each) => each.key === key);
  if (!command) return;
  event.preventDefault();
  if (!event.repeat || command.repeats) command.run();
}

export function keyLabel(key: string): string {
  return /^[A-Z]$/.test(key) ? `Shift+${key}` : key.toUpperCase();
}
