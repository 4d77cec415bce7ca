import { CheckCheck, Layers, SearchX } from "lucide-react";
import { type ReactNode, useEffect, useEffectEvent, useRef } from "react";
import { Button } from "@/components/ui/button";
import { EmptyState } from "@/components/ui/empty-state";
import { Notice } from "@/components/ui/notice";
import type { QueueFilters } from "@/lib/domain/queue";
import type { QueueRow } from "@/lib/domain/review";
import { QueueItem } from "./queue-item";
import type { Checked } from "./use-checked";
import { groupByTurn, type Queue, turnOf } from "./use-queue";

type Props = { queue: Queue; filters: QueueFilters; checked: Checked; onClearFilters(): void };

function MoreRows({ queue }: { queue: Queue }): ReactNode {
  const button = useRef<HTMLButtonElement>(null);
  const loadMore = useEffectEvent(queue.loadMore);
  useEffect(() => {
    const observer = new IntersectionObserver(([entry]) => entry?.isIntersecting && loadMore());
    if (button.current) observer.observe(button.current);
    return () => observer.disconnect();
  }, []);
  return (
    <Button ref={button} variant="ghost" className="w-full" onClick={queue.loadMore}>
      Show more ({(queue.total - queue.rows.length).toLocaleString("en")} left)
    </Button>
  );
}

function NoRows({ filters, onClearFilters }: Pick<Props, "filters" | "onClearFilters">): ReactNode {
  if (filters.narrowed) {
    return (
      <EmptyState
        icon={SearchX}
        title="Nothing matches"
        action={<Button onClick={onClearFilters}>Clear filters</Button>}
      />
    );
  }
  return filters.view === "pending" ? (
    <EmptyState icon={CheckCheck} title="Nothing is waiting">
      When an agent needs a decision, it appears here.
    </EmptyState>
  ) : (
    <EmptyState icon={CheckCheck} title="Nothing has been decided yet" />
  );
}

export function QueueList({ queue, filters, checked, onClearFilters }: Props): ReactNode {
  const item = (row: QueueRow): ReactNode => (
    <QueueItem key={row.id} row={row} checked={checked.stateOf(row)} onCheck={() => checked.toggle([row])} />
  );
  return (
    <div aria-busy={!queue.current && !queue.error} className="relative flex-1 overflow-y-auto p-1.5">
      {queue.error && (
        <Notice
          tone="bad"
          role="alert"
          action={
            <Button size="small" onClick={queue.reload}>
              Try again
            </Button>
          }
        >
          The queue may be out of date. {queue.error.message}
        </Notice>
      )}
      {queue.rows.length === 0 &&
        !queue.error &&
        (queue.current ? (
          <NoRows filters={filters} onClearFilters={onClearFilters} />
        ) : (
          <p className="p-6 text-center text-muted">Loading…</p>
        ))}
      <ul aria-label="Actions" className="space-y-px">
        {groupByTurn(queue.rows).map((turn) => {
          const [first] = turn;
          if (!first || turn.length === 1) return first && item(first);
          return (
            <li key={turnOf(first)} className="my-1 rounded-lg ring-1 ring-line ring-inset">
              <div className="flex h-7 items-center gap-2 pr-1 pl-2.5 text-muted text-xs">
                <Layers aria-hidden className="size-3" />
                <span className="mr-auto">{turn.length} calls in one turn</span>
                {turn.some((row) => checked.stateOf(row) !== undefined) && (
                  <Button variant="ghost" size="small" onClick={() => checked.toggle(turn)}>
                    Select these
                  </Button>
                )}
              </div>
              <ul aria-label="Calls in one turn">{turn.map(item)}</ul>
            </li>
          );
        })}
      </ul>
      {queue.hasMore && <MoreRows key={queue.rows.length} queue={queue} />}
    </div>
  );
}
