import clsx from "clsx";
import Link from "next/link";
import type { ReactNode } from "react";
import { ThreadStatus } from "@/components/chat/thread-status";
import { VisibleText } from "@/components/content/visible-text";
import { buttonClass } from "@/components/ui/button";
import type { Branch } from "@/lib/domain/timeline";

const ROW = 32;
const WIDTH = 132;
const MARGIN = 6;
const BEND = 8;

/** Left to right is the order of events. Only the ticks at which a branch begins or ends get a place. */
function Lines({ family, currentId }: { family: Branch[]; currentId: string }): ReactNode {
  const ticks = [...new Set(family.flatMap(({ from, to }) => [from, to]))].sort((a, b) => a - b);
  const x = (tick: number): number =>
    MARGIN + (ticks.indexOf(tick) * (WIDTH - 2 * MARGIN - BEND)) / Math.max(ticks.length - 1, 1);
  const y = (id: string): number => (family.findIndex(({ thread }) => thread.id === id) + 0.5) * ROW;
  return (
    <svg
      aria-hidden="true"
      width={WIDTH}
      height={family.length * ROW}
      className="shrink-0"
      fill="none"
      strokeWidth={1.5}
    >
      {family.map(({ thread: { id }, parentId, from, to }) => {
        const [start, end, row] = [x(from), x(to) + BEND, y(id)];
        const join = parentId
          ? `M${start} ${y(parentId)} V${row - BEND} q0 ${BEND} ${BEND} ${BEND}`
          : `M${start} ${row}`;
        return (
          <g key={id} className={id === currentId ? "text-accent" : "text-faint"} stroke="currentColor">
            <path d={`${join} H${end}`} />
            <circle cx={start} cy={parentId ? y(parentId) : row} r={2.5} className="fill-surface" />
            <circle cx={end} cy={row} r={3} fill="currentColor" />
          </g>
        );
      })}
    </svg>
  );
}

/** A thread's family of forks, drawn as git draws branches. */
export function FamilyGraph({ family, currentId }: { family: Branch[]; currentId: string }): ReactNode {
  return (
    <div className="flex max-h-44 shrink-0 items-start gap-2 overflow-y-auto border-b px-3 py-1">
      <Lines family={family} currentId={currentId} />
      <ul aria-label="Branches" className="min-w-0 flex-1">
        {family.map(({ thread }) => (
          <li key={thread.id} className="flex h-8 items-center gap-2">
            <Link
              href={`/timeline/${thread.id}`}
              prefetch={false}
              aria-current={thread.id === currentId ? "page" : undefined}
              className={clsx(
                "truncate leading-7 hover:underline",
                thread.id === currentId ? "font-medium" : "text-muted",
              )}
            >
              <VisibleText text={thread.title} />
            </Link>
            <ThreadStatus status={thread.status} />
            {thread.id !== currentId && (
              <Link
                href={`/timeline/${currentId}/compare/${thread.id}`}
                prefetch={false}
                aria-label={`Compare with ${thread.title}`}
                className={clsx(buttonClass({ variant: "ghost", size: "small" }), "ml-auto max-h-7")}
              >
                Compare
              </Link>
            )}
          </li>
        ))}
      </ul>
    </div>
  );
}
