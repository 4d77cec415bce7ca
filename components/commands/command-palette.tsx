import { Command } from "cmdk";
import { type ReactNode, useState } from "react";
import { Dialog } from "@/components/ui/dialog";
import { groupedCommands, keyLabel } from "./commands";
import { KeyCap } from "./key-cap";
import { feed } from "./use-intent";

export default function CommandPalette({ onClose }: { onClose(): void }): ReactNode {
  const [groups] = useState(groupedCommands);
  return (
    <Dialog title="Commands" onClose={onClose}>
      <Command label="Command" loop vimBindings={false}>
        <Command.Input
          placeholder="Type a command"
          className="h-9 w-full rounded-md border border-line-strong bg-surface px-2.5 -outline-offset-1 pointer-coarse:text-[16px]"
        />
        <Command.List className="mt-1 max-h-96 overflow-y-auto">
          <Command.Empty className="p-4 text-center text-muted">No command matches.</Command.Empty>
          {groups.map(([group, commands]) => (
            <Command.Group
              key={group}
              heading={<div className="px-2 pt-2 pb-1 text-muted text-xs">{group}</div>}
            >
              {commands.map(({ label, key, run }) => (
                <Command.Item
                  key={label}
                  value={label}
                  onSelect={() => {
                    onClose();
                    // After the dialog has let go of the focus, which the command may want.
                    setTimeout(() => {
                      feed({ type: "done" });
                      run({ by: "choice" });
                    });
                  }}
                  className="flex h-8 items-center justify-between rounded-md px-2 aria-selected:bg-selected"
                >
                  {label}
                  {key && <KeyCap>{keyLabel(key)}</KeyCap>}
                </Command.Item>
              ))}
            </Command.Group>
          ))}
        </Command.List>
      </Command>
    </Dialog>
  );
}
