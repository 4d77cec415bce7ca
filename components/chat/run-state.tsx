import { LoaderCircle } from "lucide-react";
import type { ReactNode } from "react";
import { LongText } from "@/components/content/long-text";
import { Button } from "@/components/ui/button";
import { ErrorNotice, Notice } from "@/components/ui/notice";
import { useHydrated } from "@/components/ui/use-hydrated";
import { useOperation } from "@/components/ui/use-operation";
import type { ThreadView } from "@/lib/domain/thread";
import type { ChatOperations } from "./chat-operations";

/** How the latest run stands, below its last step. */
export function RunState({
  thread,
  retry,
}: {
  thread: ThreadView;
  retry: ChatOperations["retry"];
}): ReactNode {
  const { run, busy, error } = useOperation(retry);
  const hydrated = useHydrated();
  if (thread.status === "running") {
    return (
      <p className="flex items-center gap-2 text-muted text-sm">
        <LoaderCircle aria-hidden className="size-3.5 animate-spin" /> Working…
      </p>
    );
  }
  const button = (label: string): ReactNode =>
    thread.canSteer && (
      <Button size="small" disabled={!hydrated || busy} onClick={() => run({ threadId: thread.id })}>
        {label}
      </Button>
    );
  if (thread.status !== "failed" && !thread.stopped) return null;
  return (
    <div className="space-y-2 text-sm">
      {thread.status !== "failed" ? (
        <p className="flex items-center gap-3 text-muted">
          The run was stopped. {thread.status === "idle" && button("Retry")}
        </p>
      ) : thread.capped ? (
        <Notice tone="warn" role="alert" action={button("Continue")}>
          <p>{thread.error}</p>
          <p>Nothing is lost. Check that it is not going round in circles before it goes on.</p>
        </Notice>
      ) : (
        <Notice tone="bad" role="alert" action={button("Retry")}>
          <LongText text={thread.error ?? "The run failed."} />
          <p>A retry goes on from where it failed. Approved calls that ran are not run again.</p>
        </Notice>
      )}
      <ErrorNotice error={error} />
    </div>
  );
}
