"use client";

import clsx from "clsx";
import { X } from "lucide-react";
import { useRouter, useSearchParams } from "next/navigation";
import { lazy, type ReactNode, Suspense, useEffect, useEffectEvent, useRef, useState } from "react";
import { type Command, useCommands } from "@/components/commands/commands";
import { KeyCap } from "@/components/commands/key-cap";
import { feed, useIntent } from "@/components/commands/use-intent";
import { readNow, useLive } from "@/components/live/live-provider";
import { type QueueRows, queries } from "@/components/live/queries";
import { STATUS_LOOKS } from "@/components/review/status-badge";
import { Button } from "@/components/ui/button";
import { SearchInput, Select } from "@/components/ui/controls";
import { ErrorNotice } from "@/components/ui/notice";
import { PageHeader, TabLinks } from "@/components/ui/page-frame";
import { type Operation, useOperation } from "@/components/ui/use-operation";
import { type QueueFilters, toFilters, toSearch } from "@/lib/domain/queue";
import {
  type BulkDecision,
  type BulkItem,
  type BulkOutcome,
  type Facet,
  QUEUE_VIEWS,
} from "@/lib/domain/review";
import { humanize } from "@/lib/domain/text";
import { InboxContext, useFollowOutcome } from "./inbox-context";
import { QueueList } from "./queue-list";
import { type Checked, useChecked, useQueue, useQueueCursor } from "./use-queue";

const TYPING_MS = 200;

type FilterBarProps = {
  filters: QueueFilters;
  facets: Facet[];
  onChange(change: Partial<QueueFilters>): void;
};

function ViewTabs({ filters }: { filters: QueueFilters }): ReactNode {
  const tabs = (["pending", "decided"] as const).map((view) => ({
    label: humanize(view),
    href: `/inbox${toSearch({ ...filters, view, status: "" })}`,
    current: view === filters.view,
  }));
  return <TabLinks label="Views" tabs={tabs} />;
}

/** Gives the keys back to the queue. */
function leave(control: HTMLElement): void {
  control.blur();
  feed({ type: "done" });
}

function SearchBox({ filters, onChange }: Omit<FilterBarProps, "facets">): ReactNode {
  const input = useRef<HTMLInputElement>(null);
  /** What has been typed and has not reached the URL yet. */
  const [typed, setTyped] = useState<string>();
  if (typed === filters.q) setTyped(undefined);
  const apply = useEffectEvent((q: string) => onChange({ q }));
  useEffect(() => {
    if (typed === undefined) return;
    const timer = setTimeout(() => apply(typed), TYPING_MS);
    return () => clearTimeout(timer);
  }, [typed]);
  useCommands([
    {
      label: "Search the queue",
      group: "Queue",
      key: "/",
      role: "opens",
      run: () => input.current?.select(),
    },
  ]);
  return (
    <SearchInput
      ref={input}
      aria-label="Search"
      placeholder="Search summaries, arguments, people"
      className="col-span-3"
      value={typed ?? filters.q}
      onChange={({ target }) => setTyped(target.value)}
      onKeyDown={({ key, currentTarget }) => {
        if (key === "Enter" || key === "Escape") leave(currentTarget);
      }}
    />
  );
}

function FilterBar({ filters, facets, onChange }: FilterBarProps): ReactNode {
  const ofAgent = facets.filter(({ agent }) => !filters.agent || agent === filters.agent);
  const lists = [
    { name: "agent", all: "All agents", values: facets.map(({ agent }) => agent) },
    { name: "tool", all: "All tools", values: ofAgent.map(({ tool }) => tool) },
    { name: "status", all: "Any status", values: QUEUE_VIEWS[filters.view] },
  ] as const;
  const statusLabels: Record<string, { label: string } | undefined> = STATUS_LOOKS;
  // An arrow key changes a list at each step, so only a pointer's choice is known to be final.
  const byPointer = useRef(false);
  return (
    <search className="grid grid-cols-3 gap-1.5 border-b p-2">
      <SearchBox filters={filters} onChange={onChange} />
      {lists.map(({ name, all, values }) => (
        <Select
          key={name}
          aria-label={humanize(name)}
          className={clsx(
            "h-7! pr-5! pl-2! text-xs pointer-coarse:h-9!",
            filters[name] ? "border-accent!" : "text-muted!",
          )}
          value={filters[name]}
          onPointerDown={() => {
            byPointer.current = true;
          }}
          onKeyDown={({ key, currentTarget }) => {
            byPointer.current = false;
            if (key === "Escape") leave(currentTarget);
          }}
          onChange={({ target }) => {
            onChange({ [name]: target.value });
            if (byPointer.current) leave(target);
          }}
        >
          <option value="">{all}</option>
          {[...new Set([...values, filters[name]])].filter(Boolean).map((value) => (
            <option key={value} value={value}>
              {(name === "status" && statusLabels[value]?.label) || value}
            </option>
          ))}
        </Select>
      ))}
    </search>
  );
}

const BulkDialog = lazy(() => import("./bulk-dialog"));

type DecideMany = Operation<BulkDecision, BulkOutcome[]>;

function BulkBar({ checked, decide }: { checked: Checked; decide: DecideMany }): ReactNode {
  const [confirming, setConfirming] = useState<{ type: BulkDecision["type"]; items: BulkItem[] }>();
  const { run, busy, error } = useOperation((ids: string[]) => readNow(queries.bulk(ids)));
  const any = checked.ids.length > 0;

  async function confirm(type: BulkDecision["type"]): Promise<void> {
    const result = await run(checked.ids);
    if (result?.ok) setConfirming({ type, items: result.value.items });
  }

  useCommands(
    any
      ? [
          {
            label: "Approve the selected",
            group: "Decide",
            key: "A",
            role: "opens",
            run: () => confirm("approve"),
          },
          {
            label: "Reject the selected",
            group: "Decide",
            key: "R",
            role: "opens",
            run: () => confirm("reject"),
          },
          { label: "Clear the selection", group: "Queue", run: checked.clear },
        ]
      : [],
  );

  return (
    <>
      {any && (
        <section aria-label="Selection" className="space-y-2 border-t px-3 py-3">
          <ErrorNotice error={error} />
          <div className="flex items-center gap-2">
            <Button variant="ghost" size="icon" aria-label="Clear the selection" onClick={checked.clear}>
              <X />
            </Button>
            <span role="status" className="mr-auto whitespace-nowrap font-medium">
              {checked.ids.length} selected
            </span>
            <Button aria-disabled={busy} title="Shift+A" onClick={() => confirm("approve")}>
              Approve…
            </Button>
            <Button aria-disabled={busy} title="Shift+R" onClick={() => confirm("reject")}>
              Reject…
            </Button>
          </div>
        </section>
      )}
      <Suspense>
        {confirming && (
          <BulkDialog
            {...confirming}
            decide={decide}
            onDecided={checked.clear}
            onClose={() => setConfirming(undefined)}
          />
        )}
      </Suspense>
    </>
  );
}

/** Says why letters do nothing. */
function PausedKeys(): ReactNode {
  const paused = useIntent(({ keyboard }) => keyboard.is === "astray");
  return (
    <div role="status" className="pointer-events-none fixed inset-x-0 top-2 z-30 flex justify-center">
      {paused && (
        <p className="rounded-full border bg-raised px-3 py-1.5 shadow-popup">
          No box took that typing, so shortcuts are paused. Press <KeyCap>Esc</KeyCap> to resume.
        </p>
      )}
    </div>
  );
}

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
  // What was typed on another page has ended.
  useEffect(() => void feed({ type: "done" }), []);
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
    {
      label: "Next action",
      group: "Queue",
      key: "j",
      role: "moves",
      repeats: true,
      run: () => cursor.move(1),
    },
    {
      label: "Previous action",
      group: "Queue",
      key: "k",
      role: "moves",
      repeats: true,
      run: () => cursor.move(-1),
    },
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
      <PausedKeys />
    </InboxContext>
  );
}
