import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { LongText } from "@/components/content/long-text";
import { ShowMore } from "@/components/content/show-more";
import { VisibleText } from "@/components/content/visible-text";
import { RewrittenBadge } from "@/components/forks/rewritten";
import { queries } from "@/components/live/queries";
import { Pending } from "@/components/ui/pending";
import { plural } from "@/lib/domain/text";
import type { StateMessage } from "@/lib/domain/timeline";

const ROLES: Record<string, string> = { human: "User", ai: "Model", tool: "Tool", system: "System" };

export function MessageList({ messages }: { messages: StateMessage[] }): ReactNode {
  return (
    <ol className="space-y-1.5">
      {messages.map(({ index, role, text, calls, rewrittenBy }) => (
        <li key={index} className="flex gap-2">
          <span className="w-12 shrink-0 text-muted text-xs leading-5">{ROLES[role] ?? role}</span>
          <div className="min-w-0">
            <RewrittenBadge by={rewrittenBy} />
            <LongText text={text} limit={240} />
            {calls.length > 0 && (
              <code className="text-muted text-xs wrap-anywhere">
                calls <VisibleText text={calls.join(", ")} />
              </code>
            )}
          </div>
        </li>
      ))}
    </ol>
  );
}

type Place = { threadId: string; stepId: string };

function EarlierMessages({ before, ...place }: Place & { before: number }): ReactNode {
  const query = useQuery(queries.earlierState(place.threadId, place.stepId, before));
  if (!query.data) return <Pending what="the messages" query={query} />;
  return <StateMessages {...place} messages={query.data.messages} />;
}

/** The newest messages of a state, and earlier ones on request. */
export function StateMessages({ messages, ...place }: Place & { messages: StateMessage[] }): ReactNode {
  const [expanded, setExpanded] = useState(false);
  const earlier = messages[0]?.index ?? 0;
  return (
    <div className="space-y-1.5">
      {expanded && <EarlierMessages {...place} before={earlier} />}
      {!expanded && earlier > 0 && (
        <ShowMore onClick={() => setExpanded(true)}>
          Show more of the {plural(earlier, "earlier message")}
        </ShowMore>
      )}
      <MessageList messages={messages} />
    </div>
  );
}
