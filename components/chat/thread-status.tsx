import type { ReactNode } from "react";
import { Badge, type Tone } from "@/components/ui/badge";
import type { ThreadStatus as Status } from "@/lib/domain/thread";

const LOOKS: Record<Status, { label: string; tone: Tone } | null> = {
  running: { label: "Running", tone: "accent" },
  waiting: { label: "Waiting", tone: "warn" },
  failed: { label: "Failed", tone: "bad" },
  idle: null,
};

export function ThreadStatus({ status, capped }: { status: Status; capped?: boolean }): ReactNode {
  if (capped && status === "failed") return <Badge tone="warn">Paused</Badge>;
  const look = LOOKS[status];
  return look && <Badge tone={look.tone}>{look.label}</Badge>;
}
