import clsx from "clsx";
import { type MouseEvent, type ReactNode, useEffect, useRef } from "react";
import { VisibleText } from "@/components/content/visible-text";
import { StatusBadge } from "@/components/review/status-badge";
import { Badge } from "@/components/ui/badge";
import { Time } from "@/components/ui/time";
import { useHydrated } from "@/components/ui/use-hydrated";
import { spellInvisible } from "@/lib/domain/invisible-characters";
import type { QueueRow } from "@/lib/domain/review";
import { useInbox } from "./inbox-context";

type Props = { row: QueueRow; checked: boolean | undefined; onCheck(): void };

/** `checked` is undefined for a row that cannot be part of a bulk decision. */
export function QueueItem({ row, checked, onCheck }: Props): ReactNode {
  const { selectedId, select, search } = useInbox();
  const selected = row.id === selectedId;
  const hydrated = useHydrated();
  const link = useRef<HTMLAnchorElement>(null);
  useEffect(() => {
    if (!selected) return;
    link.current?.scrollIntoView({ block: "nearest" });
    // Focus that is already on a row follows the selection, so that a screen reader does too.
    if (document.activeElement?.hasAttribute("data-queue-row")) link.current?.focus();
  }, [selected]);

  function onClick(event: MouseEvent): void {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    select(row.id);
  }

  return (
    <li className={clsx("flex rounded-md", selected ? "bg-selected" : "hover:bg-hover")}>
      {checked !== undefined && (
        <label className="flex w-8 shrink-0 justify-center pt-2.75 pointer-coarse:w-10">
          <input
            type="checkbox"
            aria-label={`Select ${spellInvisible(row.summary)}`}
            className="size-3.5 accent-accent"
            disabled={!hydrated}
            checked={checked}
            onChange={onCheck}
          />
        </label>
      )}
      <a
        ref={link}
        href={`/inbox/${row.id}${search}`}
        data-queue-row
        aria-current={selected ? "true" : undefined}
        onClick={onClick}
        className={clsx(
          "min-w-0 flex-1 scroll-my-10 space-y-0.5 rounded-md py-2 pr-2.5 -outline-offset-2",
          checked === undefined && "pl-8 pointer-coarse:pl-10",
        )}
      >
        <span className="flex items-baseline justify-between gap-2">
          <span className="truncate font-medium">
            <VisibleText text={row.summary} />
          </span>
          <span className="text-muted text-xs">
            <Time at={row.status === "unknown" ? row.createdAt : (row.decidedAt ?? row.createdAt)} />
          </span>
        </span>
        <span className="flex h-5 items-center gap-2 text-muted text-xs">
          <span className="mr-auto truncate">
            {row.agent} · <VisibleText text={row.requester.name} />
          </span>
          {row.status === "pending" && row.expiresAt && (
            <span className="shrink-0 text-warn">
              expires <Time at={row.expiresAt} />
            </span>
          )}
          {row.edited && <Badge tone="accent">Edited</Badge>}
          {row.status !== "pending" ? (
            <StatusBadge status={row.status} />
          ) : (
            row.kind === "question" && <Badge>Question</Badge>
          )}
        </span>
      </a>
    </li>
  );
}
