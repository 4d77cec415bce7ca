import clsx from "clsx";
import { Info, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { TONES, type Tone } from "./badge";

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
