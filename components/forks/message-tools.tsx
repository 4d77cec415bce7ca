import { ChevronLeft, ChevronRight, Pencil, RefreshCw } from "lucide-react";
import Link from "next/link";
import { lazy, type ReactNode, Suspense, useState } from "react";
import { Button, buttonClass } from "@/components/ui/button";
import type { ModelStep, UserStep } from "@/lib/domain/step";
import type { Versions } from "@/lib/domain/timeline";
import type { Fork } from "./fork-ways";

const ForkDialog = lazy(() => import("./fork-dialog"));

export function VersionSwitcher({ threadIds, current }: Versions): ReactNode {
  const arrow = (id: string | undefined, label: string, icon: ReactNode): ReactNode =>
    id ? (
      <Link
        href={`/chat/${id}`}
        prefetch={false}
        aria-label={label}
        className={buttonClass({ variant: "ghost", size: "icon" })}
      >
        {icon}
      </Link>
    ) : (
      <Button variant="ghost" size="icon" aria-label={label} disabled>
        {icon}
      </Button>
    );
  return (
    <span className="inline-flex items-center text-muted text-xs tabular-nums">
      {arrow(threadIds[current - 1], "Previous version", <ChevronLeft />)}
      {current + 1} of {threadIds.length}
      {arrow(threadIds[current + 1], "Next version", <ChevronRight />)}
    </span>
  );
}

/** Edits a message or regenerates a reply. Either makes a fork, so the first version is kept. */
export function ReplaceButton({
  threadId,
  step,
  fork,
}: {
  threadId: string;
  step: UserStep | ModelStep;
  fork: Fork;
}): ReactNode {
  const [open, setOpen] = useState(false);
  const isMessage = step.kind === "user";
  const label = isMessage ? "Change this message" : "Regenerate this reply";
  return (
    <>
      <Button
        variant="ghost"
        size="icon"
        aria-label={label}
        title={label}
        className="pointer-fine:opacity-0 focus-visible:opacity-100 group-hover:opacity-100"
        onClick={() => setOpen(true)}
      >
        {isMessage ? <Pencil /> : <RefreshCw />}
      </Button>
      <Suspense>
        {open && (
          <ForkDialog
            threadId={threadId}
            step={step}
            only={isMessage ? "edit" : "redo"}
            fork={fork}
            onClose={() => setOpen(false)}
          />
        )}
      </Suspense>
    </>
  );
}
