"use client";

import { TriangleAlert } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { useRefresh } from "@/components/live/live-provider";
import { useSignals } from "@/components/live/signals";

const GRACE_MS = 2500;

export function HealthBanner({ workerAlive }: { workerAlive: boolean }): ReactNode {
  const refresh = useRefresh();
  const [connected, setConnected] = useState(true);
  const [lost, setLost] = useState(false);
  useSignals((signal) => {
    if (signal.type === "connection") setConnected(signal.open);
    if (signal.type === "health" && signal.workerAlive !== workerAlive) refresh();
  });
  useEffect(() => {
    if (connected) return setLost(false);
    const timer = setTimeout(() => setLost(true), GRACE_MS);
    return () => clearTimeout(timer);
  }, [connected]);

  if (!lost && workerAlive) return null;
  return (
    <p role="alert" className="flex items-center gap-2 border-b bg-warn-soft px-4 py-2 text-warn">
      <TriangleAlert aria-hidden className="size-3.5 shrink-0" />
      {lost ? (
        "The connection to the server is lost. This page will catch up when it is back."
      ) : (
        <span>
          No worker is running. Messages and decisions are kept, and will go on once someone runs{" "}
          <code>countersign worker</code>.
        </span>
      )}
    </p>
  );
}
