import { GitFork, History, MessagesSquare } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import { VisibleText } from "@/components/content/visible-text";
import { buttonClass } from "@/components/ui/button";
import { PageHeader } from "@/components/ui/page-header";
import type { ThreadView } from "@/lib/domain/thread";
import { ThreadStatus } from "./thread-status";

export function ThreadHeader({ thread, page }: { thread: ThreadView; page: "chat" | "timeline" }): ReactNode {
  const ghost = buttonClass({ variant: "ghost", size: "small" });
  return (
    <PageHeader title={<VisibleText text={thread.title} />}>
      <span className="text-muted text-xs max-sm:hidden">{thread.agent}</span>
      <span role="status" className="flex">
        <ThreadStatus status={thread.status} />
      </span>
      {thread.parentId && (
        <Link href={`/${page}/${thread.parentId}`} prefetch={false} className={ghost}>
          <GitFork /> <span className="max-sm:sr-only">Source thread</span>
        </Link>
      )}
      {page === "chat" ? (
        <Link href={`/timeline/${thread.id}`} prefetch={false} className={ghost}>
          <History /> Timeline
        </Link>
      ) : (
        <Link href={`/chat/${thread.id}`} prefetch={false} className={ghost}>
          <MessagesSquare /> Chat
        </Link>
      )}
    </PageHeader>
  );
}
