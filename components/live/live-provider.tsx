"use client";

import { useRouter } from "next/navigation";
import {
  createContext,
  type ReactNode,
  use,
  useCallback,
  useEffect,
  useRef,
  useState,
  useTransition,
} from "react";
import { connect } from "./connect";
import { emitSignal, useSignals } from "./signals";

const SOON_MS = 40;
const BACKGROUND_MS = 700;
const SELDOM_MS = 60_000;

let backgroundMs = BACKGROUND_MS;

const RefreshContext = createContext<(delayMs?: number) => void>(() => {});

/** Asks for the page's server data again. Requests are merged, and only one is in flight at a time. */
export function useRefresh(): (delayMs?: number) => void {
  return use(RefreshContext);
}

/** Makes the page follow this thread closely. Changes to other threads reach it a little later. */
export function FollowThread({ threadId }: { threadId: string }): ReactNode {
  const refresh = useRefresh();
  useSignals((signal) => {
    if ((signal.type === "thread" || signal.type === "action") && signal.threadId === threadId) refresh();
  });
  return null;
}

/** For a page whose queries read whole tables, which must not run again for every change. */
export function RefreshSeldom(): ReactNode {
  const refresh = useRefresh();
  useEffect(() => {
    backgroundMs = SELDOM_MS;
    return () => {
      backgroundMs = BACKGROUND_MS;
      refresh();
    };
  }, [refresh]);
  return null;
}

export function LiveProvider({ personId, children }: { personId: string; children: ReactNode }): ReactNode {
  const router = useRouter();
  const [refreshing, startRefresh] = useTransition();
  const [dueAt, setDueAt] = useState<number | null>(null);
  const [connected, setConnected] = useState(true);
  const refresh = useCallback((delayMs = SOON_MS) => {
    const at = performance.now() + delayMs;
    setDueAt((due) => Math.min(due ?? at, at));
  }, []);

  useEffect(() => {
    const controller = new AbortController();
    connect(personId, emitSignal, controller.signal);
    return () => controller.abort();
  }, [personId]);

  const wasConnected = useRef(false);
  useSignals((signal) => {
    if (signal.type === "connection") {
      setConnected(signal.open);
      // Covers what happened between the server's render and this tab joining the stream.
      if (signal.open && !wasConnected.current) refresh();
      wasConnected.current = signal.open;
    } else if (signal.type === "resync") {
      setConnected(true);
      refresh();
    } else if (signal.type === "thread" || signal.type === "action") refresh(backgroundMs);
  });

  useEffect(() => {
    // Next.js answers a failed refresh by loading the page anew, which shows the browser's error page.
    if (dueAt === null || refreshing || !connected) return;
    const timer = setTimeout(() => {
      setDueAt(null);
      startRefresh(() => router.refresh());
    }, dueAt - performance.now());
    return () => clearTimeout(timer);
  }, [dueAt, refreshing, connected, router]);

  return <RefreshContext value={refresh}>{children}</RefreshContext>;
}
