import { GitFork } from "lucide-react";
import type { ReactNode } from "react";
import { VisibleText } from "@/components/content/visible-text";
import { NavLink } from "@/components/ui/nav-link";
import { Time } from "@/components/ui/time";
import type { ThreadView } from "@/lib/domain/thread";
import { ThreadStatus } from "./thread-status";

type Props = { label: string; threads: ThreadView[]; page?: "chat" | "timeline"; detailed?: boolean };

export function ThreadLinks({ label, threads, page = "chat", detailed = false }: Props): ReactNode {
  return (
    <ul aria-label={label} className="space-y-px">
      {threads.map((thread) => (
        <li key={thread.id}>
          <NavLink href={`/${page}/${thread.id}`} alsoAt={`/timeline/${thread.id}`}>
            {thread.parentId && <GitFork role="img" aria-hidden={false} aria-label="Fork" />}
            <span className="flex-1 truncate">
              <VisibleText text={thread.title} />
            </span>
            <ThreadStatus status={thread.status} />
            {detailed && (
              <span className="shrink-0 text-muted text-xs">
                <span className="max-sm:hidden">
                  {thread.agent} · <VisibleText text={thread.owner.name} /> ·{" "}
                </span>
                <Time at={thread.activeAt} />
              </span>
            )}
          </NavLink>
        </li>
      ))}
    </ul>
  );
}
