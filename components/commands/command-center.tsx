import { Command } from "lucide-react";
import { lazy, type ReactNode, Suspense, useEffect, useState } from "react";
import { Button } from "@/components/ui/button";
import { runShortcut, useCommands } from "./commands";

const CommandPalette = lazy(() => import("./command-palette"));
const ShortcutList = lazy(() => import("./shortcut-list"));

/** Listens to the keyboard for the whole page, and shows the button that opens the palette. */
export function CommandCenter(): ReactNode {
  const [open, setOpen] = useState<"palette" | "keys" | null>(null);
  const close = (): void => setOpen(null);
  useCommands([{ label: "Show keyboard shortcuts", group: "General", key: "?", run: () => setOpen("keys") }]);

  useEffect(() => {
    function onKeyDown(event: KeyboardEvent): void {
      if ((event.ctrlKey || event.metaKey) && event.key === "k") {
        event.preventDefault();
        setOpen(open ? null : "palette");
      } else if (event.key === "Escape") setOpen(null);
      // While the palette's code loads, letters typed for it must not act as shortcuts.
      else if (!open) runShortcut(event);
    }
    window.addEventListener("keydown", onKeyDown);
    return () => window.removeEventListener("keydown", onKeyDown);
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
