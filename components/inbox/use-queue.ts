import { useQuery } from "@tanstack/react-query";
import { useMemo, useState } from "react";
import { type QueueRows, queries } from "@/components/live/queries";
import type { ErrorBody } from "@/lib/domain/errors";
import { type QueueFilters, ROWS_AT_A_TIME } from "@/lib/domain/queue";
import type { QueueRow } from "@/lib/domain/review";

export type Queue = {
  /** Calls of one model turn are next to each other. */
  rows: QueueRow[];
  total: number;
  hasMore: boolean;
  /** Whether the rows answer the current filters. */
  current: boolean;
  /** Whether they have been read and no read is under way. */
  settled: boolean;
  error: ErrorBody | null;
  loadMore(): void;
  reload(): void;
};

export const turnOf = (row: QueueRow): string =>
  row.batchId && row.status !== "unknown" ? `${row.threadId}:${row.batchId}` : row.id;

export function groupByTurn(rows: QueueRow[]): QueueRow[][] {
  const turns = new Map<string, QueueRow[]>();
  for (const row of rows) turns.set(turnOf(row), [...(turns.get(turnOf(row)) ?? []), row]);
  return [...turns.values()];
}

/** The top of the queue, as far down as the person has gone. */
export function useQueue(filters: QueueFilters, rendered: QueueRows | undefined): Queue {
  const { search } = filters;
  const [view, setView] = useState({ search, depth: ROWS_AT_A_TIME, first: rendered });
  if (view.search !== search) setView({ search, depth: ROWS_AT_A_TIME, first: undefined });
  const initialData = view.first?.search === search ? view.first : undefined;
  const { data, error, isFetching, isPlaceholderData, refetch } = useQuery({
    ...queries.queue(filters, view.depth),
    initialData,
  });
  const rows = useMemo(() => groupByTurn(data?.items ?? []).flat(), [data]);
  const total = data?.total ?? 0;
  const current = data?.search === search;
  return {
    rows,
    total,
    hasMore: rows.length < total,
    current,
    settled: current && !isFetching,
    error,
    loadMore: () =>
      isPlaceholderData || setView({ search, depth: view.depth + ROWS_AT_A_TIME, first: undefined }),
    reload: () => void refetch(),
  };
}
