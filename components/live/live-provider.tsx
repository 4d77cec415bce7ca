"use client";

import { type Query, QueryClient, QueryClientProvider, useQuery } from "@tanstack/react-query";
import { useRouter } from "next/navigation";
import { createContext, type ReactNode, use, useEffect, useRef, useState, useSyncExternalStore } from "react";
import type { AppError, Result } from "@/lib/domain/errors";
import { connect, type Signal, useSignals } from "./connect";
import { type Change, type Live, pause, type Read } from "./queries";

const RETRY_MS = 2_000;

let connected = false;

const newClient = (): QueryClient =>
  new QueryClient({
    defaultOptions: {
      queries: {
        // Data that is off screen hears no events, so none is kept.
        gcTime: 0,
        // Covers the time since the server's render. Before the stream is open, its opening does.
        refetchOnMount: () => connected,
        refetchOnWindowFocus: false,
        networkMode: "always",
        retry: false,
        // Its copy would drop an argument named `__proto__`.
        structuralSharing: false,
      },
    },
  });

/** The browser's. On the server each request has its own. */
const client = newClient();
const cache = client.getQueryCache();

const liveQueries = (): Query[] => cache.getAll().filter(({ meta }) => meta);
const isOutage = (error: Error | null): boolean =>
  error !== null && ["unavailable", "internal", "too_many"].includes((error as AppError).code);

const due = new WeakMap<Query, number>();

/** Requests are merged. A read in flight may be from before the change, so it is followed, and never cut short. */
async function reread(query: Query, delayMs = (query.meta as Live).gatherMs): Promise<void> {
  const at = performance.now() + delayMs;
  if ((due.get(query) ?? Infinity) <= at) return;
  due.set(query, at);
  await pause(delayMs);
  while (query.state.fetchStatus !== "idle") await pause(40);
  if (due.get(query) !== at) return;
  due.delete(query);
  if (query.isActive()) await query.fetch().catch(() => {});
}

/** Reads again all that is live and on screen. */
export function rereadAll(): void {
  for (const query of liveQueries()) void reread(query, 40);
}

function follow(query: Query, event: Change): void {
  const { data, error, fetchStatus } = query.state;
  const next = data === undefined ? "stale" : (query.meta as Live).follow(data, event);
  if (next === data) return;
  if (next === "stale" || error || fetchStatus !== "idle") void reread(query);
  if (next !== "stale" && !error) client.setQueryData(query.queryKey, next);
}

function hear(signal: Signal): void {
  if (signal.type === "resync") rereadAll();
  else if (signal.type === "connection") {
    // A tab that joins another's stream gets no `resync` of its own.
    if (signal.open && !connected) rereadAll();
    connected = signal.open;
  } else if (signal.type !== "draft" && signal.type !== "presence")
    for (const query of liveQueries()) follow(query, signal);
}

const MyId = createContext("");

export const useMyId = (): string => use(MyId);

export function LiveProvider({ personId, children }: { personId: string; children: ReactNode }): ReactNode {
  const [own] = useState(() => (typeof window === "undefined" ? newClient() : client));
  useSignals(hear);
  useEffect(() => {
    const controller = new AbortController();
    connect(personId, controller.signal);
    const retries = setInterval(() => {
      for (const query of liveQueries()) if (isOutage(query.state.error)) void reread(query);
    }, RETRY_MS);
    return () => {
      controller.abort();
      clearInterval(retries);
      connected = false;
    };
  }, [personId]);
  return (
    <QueryClientProvider client={own}>
      <MyId value={personId}>{children}</MyId>
    </QueryClientProvider>
  );
}

/** Whether something on screen could not be read again, and is being tried still. */
export function useIsBehind(): boolean {
  return useSyncExternalStore(
    onSettled,
    () => liveQueries().some(({ state }) => isOutage(state.error)),
    () => false,
  );
}

/** Queries are made during a render, when React may not be told of a change. */
const onSettled = (listener: () => void): (() => void) => cache.subscribe(() => queueMicrotask(listener));

/** Has the server render the page again when this changes, for what only it makes: titles, roles and redirects. */
export function useRenderAgain(value: unknown): void {
  const router = useRouter();
  const rendered = useRef(value);
  useEffect(() => {
    if (rendered.current !== value) router.refresh();
    rendered.current = value;
  }, [value, router]);
}

/** A page's data, from the server's `first` view on. If the reader loses the right to it, the server says so. */
export function useLive<T extends object>(query: Read<T>, first: T): T {
  const { data = first, error } = useQuery({ ...query, initialData: first });
  const code = error?.code;
  useRenderAgain(code === "unauthenticated" || code === "forbidden" || code === "not_found");
  return data;
}

/** Reads at a person's request, and answers as a server action does. */
export function readNow<T>(query: Read<T>): Promise<Result<T>> {
  return client.query(query).then(
    (value) => ({ ok: true, value }),
    (error: AppError) => ({ ok: false, error }),
  );
}
