import clsx from "clsx";
import { CircleAlert, CircleDashed, CirclePause, Clock } from "lucide-react";
import type { ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import type { ThreadStatus as Status } from "@/lib/domain/thread";

const LOOKS = {
  running: { label: "Running", tone: "accent", icon: CircleDashed, ink: "text-accent-ink" },
  waiting: { label: "Waiting", tone: "warn", icon: Clock, ink: "text-warn" },
  paused: { label: "Paused", tone: "warn", icon: CirclePause, ink: "text-warn" },
  failed: { label: "Failed", tone: "bad", icon: CircleAlert, ink: "text-bad" },
} as const;

/** `compact` is for a list too narrow for a word beside each title. */
type Props = { status: Status; capped?: boolean; compact?: boolean };

export function ThreadStatus({ status, capped, compact }: Props): ReactNode {
  if (status === "idle") return null;
  const { label, tone, icon: Icon, ink } = LOOKS[capped && status === "failed" ? "paused" : status];
  if (!compact) return <Badge tone={tone}>{label}</Badge>;
  return (
    <span title={label} className={clsx("shrink-0", ink)}>
      <Icon aria-hidden className="size-3.5" />
      <span className="sr-only">{label}</span>
    </span>
  );
}
