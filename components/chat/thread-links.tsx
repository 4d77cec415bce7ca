import { GitFork } from "lucide-react";
import type { ReactNode } from "react";
import { VisibleText } from "@/components/content/visible-text";
import type { ThreadOperations } from "@/components/threads/open-thread-menu";
import { ThreadMenu } from "@/components/threads/thread-menu";
import { NavLink } from "@/components/ui/nav-link";
import { Time } from "@/components/ui/time";
import type { ThreadView } from "@/lib/domain/thread";
import { ThreadStatus } from "./thread-status";

/** With `operations`, each thread has a menu. */
type Props = {
  label: string;
  threads: ThreadView[];
  page?: "chat" | "timeline";
  detailed?: boolean;
  operations?: ThreadOperations;
};

/** In a narrow list the menu takes no room until its row is pointed at or focused. */
const ON_DEMAND = "pointer-fine:not-group-hover:not-group-has-focus-visible:not-has-aria-expanded:sr-only";

export function ThreadLinks({
  label,
  threads,
  page = "chat",
  detailed = false,
  operations,
}: Props): ReactNode {
  return (
    <ul aria-label={label} className="space-y-px">
      {threads.map((thread) => (
        <li key={thread.id} className="group relative flex items-center *:first:min-w-0 *:first:flex-1">
          <NavLink href={`/${page}/${thread.id}`} alsoAt={`/timeline/${thread.id}`}>
            {thread.parentId && <GitFork role="img" aria-hidden={false} aria-label="Fork" />}
            <span className="flex-1 truncate">
              <VisibleText text={thread.title} />
            </span>
            <ThreadStatus status={thread.status} capped={thread.capped} />
            {detailed && (
              <span className="shrink-0 text-muted text-xs">
                <span className="max-sm:hidden">
                  {thread.agent} · <VisibleText text={thread.owner.name} /> ·{" "}
                </span>
                <Time at={thread.activeAt} />
              </span>
            )}
          </NavLink>
          {operations && (
            <div className={detailed ? undefined : ON_DEMAND}>
              <ThreadMenu label="Thread options" thread={thread} operations={operations} />
            </div>
          )}
        </li>
      ))}
    </ul>
  );
}
