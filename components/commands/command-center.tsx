import { Command } from "lucide-react";
import { lazy, type ReactNode, Suspense, useEffect, useState } from "react";
import { Button } from "@/components/ui/button";
import { runShortcut, useCommands } from "./commands";
import { feed, watchPointerAndFocus } from "./use-intent";

const CommandPalette = lazy(() => import("./command-palette"));
const ShortcutList = lazy(() => import("./shortcut-list"));

/** Listens to the keyboard for the whole page, and shows the button that opens the palette. */
export function CommandCenter(): ReactNode {
  const [open, setOpen] = useState<"palette" | "keys" | null>(null);
  const close = (): void => setOpen(null);
  useCommands([{ label: "Show keyboard shortcuts", group: "General", key: "?", run: () => setOpen("keys") }]);

  useEffect(() => {
    const watching = new AbortController();
    watchPointerAndFocus(watching.signal);
    return () => watching.abort();
  }, []);

  useEffect(() => {
    function onKeyDown(event: KeyboardEvent): void {
      if ((event.ctrlKey || event.metaKey) && event.key === "k") {
        event.preventDefault();
        if (open) feed({ type: "done" });
        setOpen(open ? null : "palette");
      } else if (event.key === "Escape") setOpen(null);
      runShortcut(event, open !== null);
    }
    // Before any other listener, since what the key does may depend on the state that it leaves.
    window.addEventListener("keydown", onKeyDown, true);
    return () => window.removeEventListener("keydown", onKeyDown, true);
  }, [open]);

  return (
    <>
      <Button
        variant="ghost"
        size="icon"
        aria-label="Commands"
        title="Commands (Ctrl/⌘+K)"
        onClick={() => setOpen("palette")}
      >
        <Command />
      </Button>
      <Suspense>
        {open === "palette" && <CommandPalette onClose={close} />}
        {open === "keys" && <ShortcutList onClose={close} />}
      </Suspense>
    </>
  );
}
