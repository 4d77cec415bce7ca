import clsx from "clsx";
import { Search } from "lucide-react";
import Link from "next/link";
import { type ReactNode, useEffect, useEffectEvent, useRef, useState } from "react";
import { useCommands } from "@/components/commands/commands";
import { STATUS_LOOKS } from "@/components/review/status-badge";
import { Input, Select } from "@/components/ui/controls";
import { QUEUE_VIEWS } from "@/lib/domain/review";
import { humanize } from "@/lib/domain/text";
import { type QueueFilters, toSearch } from "./queue-filters";

export type Facets = { agent: string; tool: string }[];

const TYPING_MS = 200;

type Props = { filters: QueueFilters; facets: Facets; onChange(change: Partial<QueueFilters>): void };

export function ViewTabs({ filters }: { filters: QueueFilters }): ReactNode {
  return (
    <nav aria-label="Views" className="flex rounded-md bg-hover p-0.5">
      {(["pending", "decided"] as const).map((view) => (
        <Link
          key={view}
          href={`/inbox${toSearch({ ...filters, view, status: "" })}`}
          prefetch={false}
          aria-current={view === filters.view ? "true" : undefined}
          className={clsx(
            "flex h-6 items-center rounded px-2 font-medium text-xs pointer-coarse:h-8",
            view === filters.view ? "bg-raised shadow-control" : "text-muted hover:text-ink",
          )}
        >
          {humanize(view)}
        </Link>
      ))}
    </nav>
  );
}

function SearchBox({ filters, onChange }: Omit<Props, "facets">): ReactNode {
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
  useCommands([{ label: "Search the queue", group: "Queue", key: "/", run: () => input.current?.select() }]);
  return (
    <div className="relative col-span-3">
      <Search aria-hidden className="absolute top-1/2 left-2.5 size-3.5 -translate-y-1/2 text-muted" />
      <Input
        ref={input}
        type="search"
        aria-label="Search"
        placeholder="Search summaries, arguments, people"
        maxLength={200}
        className="pl-8"
        value={typed ?? filters.q}
        onChange={({ target }) => setTyped(target.value)}
        onKeyDown={({ key, currentTarget }) => {
          if (key === "Enter" || key === "Escape") currentTarget.blur();
        }}
      />
    </div>
  );
}

export function FilterBar({ filters, facets, onChange }: Props): ReactNode {
  const ofAgent = facets.filter(({ agent }) => !filters.agent || agent === filters.agent);
  const lists = [
    { name: "agent", all: "All agents", values: facets.map(({ agent }) => agent) },
    { name: "tool", all: "All tools", values: ofAgent.map(({ tool }) => tool) },
    { name: "status", all: "Any status", values: QUEUE_VIEWS[filters.view] },
  ] as const;
  const statusLabels: Record<string, { label: string } | undefined> = STATUS_LOOKS;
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
          onChange={({ target }) => onChange({ [name]: target.value })}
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
