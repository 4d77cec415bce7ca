import clsx from "clsx";
import { Info, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { TONES, type Tone } from "./badge";
import { Button } from "./button";

type PendingProps = { what: string; query: { error: Error | null; refetch(): unknown } };

/** Stands in for something that is still being read, or could not be. */
export function Pending({ what, query: { error, refetch } }: PendingProps): ReactNode {
  if (!error) return <p className="text-muted">Reading {what}…</p>;
  const again = (
    <Button size="small" onClick={() => refetch()}>
      Try again
    </Button>
  );
  return (
    <Notice tone="bad" role="alert" action={again}>
      Could not read {what}. {error.message}
    </Notice>
  );
}

type Props = { tone?: Tone; role?: "alert" | "status"; action?: ReactNode; children: ReactNode };

export function Notice({ tone = "neutral", role, action, children }: Props): ReactNode {
  const Icon = tone === "warn" || tone === "bad" ? TriangleAlert : Info;
  return (
    <div role={role} className={clsx("flex items-start gap-2 rounded-lg px-3 py-2", TONES[tone])}>
      <Icon aria-hidden className="mt-0.75 size-3.5 shrink-0" />
      <div className="min-w-0 flex-1 wrap-anywhere">{children}</div>
      {action && <div className="text-ink">{action}</div>}
    </div>
  );
}

export function ErrorNotice({ error }: { error: { message: string } | null | undefined }): ReactNode {
  if (!error) return null;
  return (
    <Notice tone="bad" role="alert">
      {error.message}
    </Notice>
  );
}
