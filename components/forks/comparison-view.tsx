"use client";

import Link from "next/link";
import type { ReactNode } from "react";
import { ThreadStatus } from "@/components/chat/thread-status";
import { ToolCall } from "@/components/chat/transcript";
import { VisibleText } from "@/components/content/visible-text";
import { useLive } from "@/components/live/live-provider";
import { queries } from "@/components/live/queries";
import { FileDiffs } from "@/components/timeline/file-diffs";
import {
  ActionRecord,
  StepContent,
  spentWords,
  stepLine,
  stepTitle,
} from "@/components/timeline/step-content";
import { Section } from "@/components/ui/page-frame";
import { usageSummary } from "@/components/usage/usage-figures";
import type { StepView } from "@/lib/domain/step";
import { plural } from "@/lib/domain/text";
import type { ComparedSide, Comparison } from "@/lib/domain/timeline";
import { readingOrder, spentOn } from "@/lib/domain/turns";
import { Rewritten } from "./rewritten";

function Entry({ step }: { step: StepView }): ReactNode {
  if (step.kind !== "tool") {
    return (
      <>
        <p className="text-muted text-xs">
          <VisibleText text={stepTitle(step)} />
        </p>
        <StepContent step={step} />
      </>
    );
  }
  return (
    <>
      <ToolCall step={step} live={false} />
      <Rewritten by={step.result?.editedBy} />
      {step.actions.map((action) => (
        <ActionRecord key={action.id} action={action} />
      ))}
    </>
  );
}

function Side({ thread, steps, hasMore, usage }: ComparedSide): ReactNode {
  const shown = readingOrder(steps).filter((step) => step.kind !== "model" || step.text.trim() !== "");
  const figures = [
    `${plural(steps.length, "step")}${hasMore ? " or more" : ""}`,
    usage.calls > 0 && usageSummary(usage),
    spentWords({ ...spentOn(steps), tokens: 0 }),
  ];
  return (
    <article aria-label={thread.title} className="min-w-0 rounded-lg border">
      <header className="rounded-t-lg border-b bg-subtle px-3 py-2">
        <h2 className="flex items-center gap-2 font-medium">
          <Link href={`/timeline/${thread.id}`} prefetch={false} className="truncate hover:underline">
            <VisibleText text={thread.title} />
          </Link>
          <ThreadStatus status={thread.status} />
        </h2>
        <p className="text-muted text-xs tabular-nums">{figures.filter(Boolean).join(" · ")}</p>
      </header>
      <ol className="space-y-3 p-3">
        {shown.map((step) => (
          <li key={step.id} className={step.parentId ? "ml-1.5 space-y-1 border-l pl-3" : "space-y-1"}>
            <Entry step={step} />
          </li>
        ))}
        {shown.length === 0 && <li className="text-muted">Nothing has happened here since.</li>}
        {hasMore && <li className="text-muted">Its timeline has the steps after these.</li>}
      </ol>
    </article>
  );
}

export function ComparisonView({ first }: { first: Comparison }): ReactNode {
  const [one, other] = first.sides;
  const { lastShared, sides, files } = useLive(queries.comparison(one.thread.id, other.thread.id), first);
  return (
    <div className="mx-auto max-w-6xl space-y-5 p-4">
      <p className="text-muted wrap-anywhere">
        {lastShared ? (
          <>
            The last step they share:{" "}
            <Link
              href={`/timeline/${sides[0].thread.id}?step=${lastShared.id}`}
              prefetch={false}
              className="link"
            >
              <VisibleText
                text={`${stepTitle(lastShared)}${lastShared.kind === "model" && !lastShared.text ? "" : ` “${stepLine(lastShared)}”`}`}
              />
            </Link>
          </>
        ) : (
          "They differ from the first message on."
        )}
      </p>
      <div className="grid items-start gap-4 md:grid-cols-2">
        {sides.map((side) => (
          <Side key={side.thread.id} {...side} />
        ))}
      </div>
      <Section title="Files now, from the first branch to the second">
        <FileDiffs changes={files} words={{ added: "only in the second", removed: "only in the first" }} />
        {files.length === 0 && <p className="text-muted">No file differs.</p>}
      </Section>
    </div>
  );
}
