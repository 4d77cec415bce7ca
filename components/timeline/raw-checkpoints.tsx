import { useInfiniteQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { LongText } from "@/components/content/long-text";
import { VisibleText } from "@/components/content/visible-text";
import { queries } from "@/components/live/queries";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Disclosure } from "@/components/ui/disclosure";
import { ErrorNotice, Pending } from "@/components/ui/notice";
import { Section } from "@/components/ui/page-frame";
import { Time } from "@/components/ui/time";
import type { RawCheckpoint } from "@/lib/domain/timeline";

function Checkpoint({ id, namespace, parentId, step, source, at, tasks }: RawCheckpoint): ReactNode {
  const summary = (
    <>
      <span className="w-8 shrink-0 text-right text-xs tabular-nums">{step}</span>
      <code className="truncate text-ink text-xs">
        <VisibleText text={tasks.map((task) => task.node).join(", ") || "(no task)"} />
      </code>
      {namespace && <Badge>Subagent</Badge>}
      {source !== "loop" && <Badge>{source}</Badge>}
      <code className="ml-auto shrink-0 text-xs max-md:hidden">{id}</code>
      <span className="w-16 shrink-0 text-right text-xs max-md:ml-auto">
        <Time at={at} />
      </span>
    </>
  );
  return (
    <Disclosure summary={summary}>
      <LongText
        className="font-mono text-muted text-xs"
        text={`id ${id}\nparent ${parentId ?? "none"}\nnamespace ${namespace || "root"}`}
      />
      {tasks.map((task) => (
        <Section key={task.id} title={`Writes of ${task.node}`}>
          <LongText
            className="rounded-lg border bg-subtle px-3 py-2 font-mono text-xs"
            text={task.writes
              .map(({ channel, value }) => `${channel}: ${JSON.stringify(value, null, 2)}`)
              .join("\n")}
          />
        </Section>
      ))}
    </Disclosure>
  );
}

/** LangGraph's checkpoints, newest first. */
export default function RawCheckpoints({ threadId }: { threadId: string }): ReactNode {
  const query = useInfiniteQuery(queries.checkpoints(threadId));
  const checkpoints = query.data?.pages.flatMap(({ items }) => items);
  if (!checkpoints) return <Pending what="the checkpoints" query={query} />;
  return (
    <>
      <ol aria-label="Checkpoints">
        {checkpoints.map((checkpoint) => (
          <li key={checkpoint.id} className="border-b">
            <Checkpoint {...checkpoint} />
          </li>
        ))}
      </ol>
      {checkpoints.length === 0 && <p className="text-muted">There is no checkpoint yet.</p>}
      <ErrorNotice error={query.error} />
      {query.hasNextPage && (
        <Button
          size="small"
          className="mt-3"
          aria-disabled={query.isFetchingNextPage}
          onClick={() => query.fetchNextPage()}
        >
          Show earlier checkpoints
        </Button>
      )}
    </>
  );
}
