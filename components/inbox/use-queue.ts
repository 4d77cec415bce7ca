import { useEffect, useRef, useState } from "react";
import { useSignals } from "@/components/live/signals";
import { fetchJson } from "@/components/ui/fetch-json";
import type { ErrorBody, Result } from "@/lib/domain/errors";
import type { QueuePage, QueueRow } from "@/lib/domain/review";

const ROWS_AT_A_TIME = 50;
const MAX_PAGE = 200;
const BETWEEN_READS_MS = 250;

export type Queue = {
  /** Calls of one model turn are next to each other. */
  rows: QueueRow[];
  total: number;
  hasMore: boolean;
  /** Whether the rows answer the current filters. */
  current: boolean;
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

async function readRows(search: string, wanted: number, signal: AbortSignal): Promise<Result<QueuePage>> {
  const params = new URLSearchParams(search);
  const rows = new Map<string, QueueRow>();
  for (;;) {
    params.set("limit", String(Math.min(MAX_PAGE, wanted - rows.size)));
    const page = await fetchJson<QueuePage>(`/queue?${params}`, { signal });
    if (!page.ok) return page;
    for (const row of page.value.items) rows.set(row.id, row);
    if (!page.value.next || rows.size >= wanted) {
      return { ok: true, value: { ...page.value, items: groupByTurn([...rows.values()]).flat() } };
    }
    params.set("cursor", page.value.next);
  }
}

/** The top of the queue, as far down as the person has gone, read again whenever an action changes. */
export function useQueue(search: string): Queue {
  const [depth, setDepth] = useState({ search, rows: ROWS_AT_A_TIME });
  const [loaded, setLoaded] = useState<QueuePage & { search: string }>();
  const [error, setError] = useState<ErrorBody | null>(null);
  const reload = useRef(() => {});
  const wanted = depth.search === search ? depth.rows : ROWS_AT_A_TIME;

  useEffect(() => {
    const controller = new AbortController();
    let reading = false;
    let stale = false;
    async function read(): Promise<void> {
      stale = true;
      if (reading) return;
      reading = true;
      while (stale && !controller.signal.aborted) {
        stale = false;
        const result = await readRows(search, wanted, controller.signal);
        if (controller.signal.aborted) return;
        if (result.ok) setLoaded({ ...result.value, search });
        setError(result.ok ? null : result.error);
        await new Promise((resolve) => setTimeout(resolve, BETWEEN_READS_MS));
      }
      reading = false;
    }
    reload.current = read;
    read();
    return () => controller.abort();
  }, [search, wanted]);

  useSignals(({ type }) => {
    if (type === "action" || type === "resync") reload.current();
  });

  const rows = loaded?.items ?? [];
  return {
    rows,
    total: loaded?.total ?? 0,
    hasMore: Boolean(loaded?.next),
    current: loaded?.search === search,
    error,
    loadMore: () => setDepth({ search, rows: rows.length + ROWS_AT_A_TIME }),
    reload: () => reload.current(),
  };
}
