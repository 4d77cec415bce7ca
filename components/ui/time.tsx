"use client";

import { type ReactNode, useSyncExternalStore } from "react";
import { formatAge } from "@/lib/domain/format-time";

const TICK_MS = 10_000;

function everyTick(onTick: () => void): () => void {
  const timer = setInterval(onTick, TICK_MS);
  return () => clearInterval(timer);
}

const currentTick = (): number => Math.floor(Date.now() / TICK_MS);

/** "5m ago" or "in 4h", with the exact time, in the reader's zone, on hover. */
export function Time({ at }: { at: string }): ReactNode {
  const inBrowser = useSyncExternalStore(everyTick, currentTick, () => 0) > 0;
  return (
    <time
      dateTime={at}
      title={inBrowser ? new Date(at).toLocaleString() : undefined}
      className="whitespace-nowrap tabular-nums"
      suppressHydrationWarning
    >
      {formatAge(Date.now() - Date.parse(at))}
    </time>
  );
}
