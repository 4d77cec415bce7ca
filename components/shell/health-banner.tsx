"use client";

import { TriangleAlert } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { useSignals } from "@/components/live/connect";
import { useIsBehind } from "@/components/live/live-provider";

const GRACE_MS = 2500;

export function HealthBanner({ workerAlive }: { workerAlive: boolean }): ReactNode {
  const [connected, setConnected] = useState(true);
  const [lost, setLost] = useState(false);
  useSignals((signal) => signal.type === "connection" && setConnected(signal.open));
  const isCutOff = useIsBehind() || !connected;
  useEffect(() => {
    if (!isCutOff) return setLost(false);
    const timer = setTimeout(() => setLost(true), GRACE_MS);
    return () => clearTimeout(timer);
  }, [isCutOff]);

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
