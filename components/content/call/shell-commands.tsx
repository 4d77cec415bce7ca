import { type ReactNode, useMemo } from "react";
import { readShell } from "@/lib/domain/risk/read-shell";
import { oneLine } from "@/lib/domain/text";
import { Marks } from "../marks";
import { VisibleText } from "../visible-text";
import { HostList } from "./host-list";
import { MarkedList } from "./marked-list";

/** Each command of a script, under the one that runs it. A lone command is its own list. */
export default function ShellCommands({ text }: { text: string }): ReactNode {
  const { commands, hosts, marks } = useMemo(() => readShell(text), [text]);
  const listed = commands.length > 1 ? commands : [];
  const placed = new Set([...listed, ...hosts].flatMap((one) => one.marks.map(({ label }) => label)));
  return (
    <>
      <Marks marks={marks.filter(({ label }) => !placed.has(label))} />
      <MarkedList boxed label="Commands" items={listed}>
        {({ text: command, joint, depth }) => (
          <span className="block" style={{ paddingLeft: `${Math.min(depth, 4)}rem` }}>
            {joint && <span className="text-muted">{/^[|&]/.test(joint) ? joint : "↳"} </span>}
            <VisibleText text={oneLine(command, 300)} />
          </span>
        )}
      </MarkedList>
      <HostList hosts={hosts} />
    </>
  );
}
