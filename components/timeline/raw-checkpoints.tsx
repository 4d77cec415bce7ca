import { type ReactNode, useState } from "react";
import { LongText } from "@/components/content/long-text";
import { VisibleText } from "@/components/content/visible-text";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Disclosure } from "@/components/ui/disclosure";
import { Pending } from "@/components/ui/pending";
import { Section } from "@/components/ui/section";
import { Time } from "@/components/ui/time";
import { useFetched } from "@/components/ui/use-fetched";
import type { Page } from "@/lib/domain/page";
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

type Props = { threadId: string; version: string; cursor?: string };

/** LangGraph's checkpoints, newest first. */
export default function RawCheckpoints({ threadId, version, cursor = "" }: Props): ReactNode {
  // Once there is a page below this one, this one stays as it is, or rows would fall between the two.
  const [below, setBelow] = useState<{ cursor: string | null; version: string }>();
  const { value, ...rest } = useFetched<Page<RawCheckpoint>>(
    `/threads/${threadId}/checkpoints?cursor=${cursor}`,
    {
      version: below?.version ?? version,
    },
  );
  if (!value) return <Pending what="the checkpoints" {...rest} />;
  return (
    <>
      <ol aria-label="Checkpoints">
        {value.items.map((checkpoint) => (
          <li key={checkpoint.id} className="border-b">
            <Checkpoint {...checkpoint} />
          </li>
        ))}
      </ol>
      {value.items.length === 0 && <p className="text-muted">There is no checkpoint yet.</p>}
      {below?.cursor && <RawCheckpoints threadId={threadId} version="" cursor={below.cursor} />}
      {value.next && !below && (
        <Button size="small" className="mt-3" onClick={() => setBelow({ cursor: value.next, version })}>
          Show earlier checkpoints
        </Button>
      )}
    </>
  );
}
