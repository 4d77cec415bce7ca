import { LoaderCircle } from "lucide-react";
import type { ReactNode } from "react";
import { LongText } from "@/components/content/long-text";
import { Button } from "@/components/ui/button";
import { ErrorNotice, Notice } from "@/components/ui/notice";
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
  if (thread.status === "running") {
    return (
      <p className="flex items-center gap-2 text-muted text-sm">
        <LoaderCircle aria-hidden className="size-3.5 animate-spin" /> Working…
      </p>
    );
  }
  if (thread.status !== "failed")
    return thread.stopped && <p className="text-muted text-sm">The run was stopped.</p>;
  const button = (
    <Button size="small" disabled={busy} onClick={() => run({ threadId: thread.id })}>
      Retry
    </Button>
  );
  return (
    <div className="space-y-2 text-sm">
      <Notice tone="bad" role="alert" action={thread.canSteer && button}>
        <LongText text={thread.error ?? "The run failed."} />
        <p>A retry goes on from where it failed. Approved calls that ran are not run again.</p>
      </Notice>
      <ErrorNotice error={error} />
    </div>
  );
}
