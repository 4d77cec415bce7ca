import type { ReactNode } from "react";
import { Dialog } from "@/components/ui/dialog";
import { Section } from "@/components/ui/page-frame";
import { groupedCommands, keyLabel } from "./commands";
import { KeyCap } from "./key-cap";

const ALWAYS = [
  { label: "Open the command palette", key: "Ctrl/⌘+K" },
  { label: "Send the open form", key: "Ctrl/⌘+Enter" },
  { label: "Close a form or a dialog, or resume the shortcuts", key: "Esc" },
];

export default function ShortcutList({ onClose }: { onClose(): void }): ReactNode {
  return (
    <Dialog title="Keyboard shortcuts" description="The keys that work on this page now." onClose={onClose}>
      {groupedCommands().map(([group, commands]) => {
        const keyed = commands.flatMap(({ label, key }) => (key ? [{ label, key: keyLabel(key) }] : []));
        const rows = group === "General" ? [...keyed, ...ALWAYS] : keyed;
        return (
          rows.length > 0 && (
            <Section key={group} title={group}>
              <ul className="space-y-1">
                {rows.map(({ label, key }) => (
                  <li key={label} className="flex items-center justify-between gap-4">
                    {label} <KeyCap>{key}</KeyCap>
                  </li>
                ))}
              </ul>
            </Section>
          )
        );
      })}
    </Dialog>
  );
}
