"use client";

import clsx from "clsx";
import { useRouter, useSearchParams } from "next/navigation";
import type { ReactNode } from "react";
import { type Command, useCommands } from "@/components/commands/commands";
import { useLive } from "@/components/live/live-provider";
import { type QueueRows, queries } from "@/components/live/queries";
import { PageHeader } from "@/components/ui/page-header";
import { type QueueFilters, toFilters, toSearch } from "@/lib/domain/queue";
import type { Facet } from "@/lib/domain/views";
import { BulkBar, type DecideMany } from "./bulk-bar";
import { FilterBar, ViewTabs } from "./filter-bar";
import { InboxContext } from "./inbox-context";
import { QueueList } from "./queue-list";
import { useFollowOutcome } from "./use-follow-outcome";
import { useChecked, useQueue, useQueueCursor } from "./use-queue";

type Props = {
  first: { facets: Facet[]; queue: QueueRows | undefined };
  mayDecide: boolean;
  decideMany: DecideMany;
  children: ReactNode;
};

/** The queue beside the selected action, which is the page inside it. A narrow screen shows one or the other. */
export function Inbox({ first, mayDecide, decideMany, children }: Props): ReactNode {
  const router = useRouter();
  const filters = toFilters(useSearchParams());
  const facets = useLive(queries.facets(), { items: first.facets }).items;
  const queue = useQueue(filters, first.queue);
  const cursor = useQueueCursor(queue, filters.search);
  const checked = useChecked(queue.rows, mayDecide);
  const followOutcome = useFollowOutcome();
  const selected = queue.rows.filter((row) => row.id === cursor.selectedId);

  // Leaves the card too: the first match is then selected, so a key never decides something filtered out.
  const filter = (change: Partial<QueueFilters>): void =>
    router.replace(`/inbox${toSearch({ ...filters, ...change })}`, { scroll: false });
  const clearFilters = (): void => filter({ agent: "", tool: "", status: "", q: "" });

  const selecting: Command[] = [
    { label: "Select this action", group: "Queue", key: "x", run: () => checked.toggle(selected) },
    { label: "Select all that are listed", group: "Queue", key: "X", run: () => checked.toggle(queue.rows) },
  ];
  useCommands([
    { label: "Next action", group: "Queue", key: "j", repeats: true, run: () => cursor.move(1) },
    { label: "Previous action", group: "Queue", key: "k", repeats: true, run: () => cursor.move(-1) },
    ...(mayDecide && filters.view === "pending" ? selecting : []),
    { label: "Show pending actions", group: "Queue", run: () => filter({ view: "pending", status: "" }) },
    { label: "Show decided actions", group: "Queue", run: () => filter({ view: "decided", status: "" }) },
    { label: "Clear filters", group: "Queue", run: clearFilters },
  ]);

  return (
    <InboxContext value={{ ...cursor, search: filters.search, followOutcome }}>
      <div className="flex min-h-0 flex-1">
        <section
          aria-label="Queue"
          className={clsx(
            "flex min-w-0 flex-col max-lg:flex-1 lg:w-80 lg:border-r xl:w-96",
            cursor.selectedId && "max-lg:hidden",
          )}
        >
          <PageHeader
            title={
              <>
                Inbox
                {queue.current && (
                  <span className="ml-2 font-normal text-muted tabular-nums">
                    {queue.total.toLocaleString("en")}
                  </span>
                )}
              </>
            }
          >
            <ViewTabs filters={filters} />
          </PageHeader>
          <FilterBar filters={filters} facets={facets} onChange={filter} />
          <QueueList queue={queue} filters={filters} checked={checked} onClearFilters={clearFilters} />
          <BulkBar checked={checked} decide={decideMany} />
        </section>
        <div className={clsx("flex min-w-0 flex-1 flex-col", !cursor.selectedId && "max-lg:hidden")}>
          {children}
        </div>
      </div>
    </InboxContext>
  );
}
