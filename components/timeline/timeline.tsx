"use client";

import { type ReactNode, useState } from "react";
import { nestSteps, type StepNode, type StepView } from "@/lib/domain/step";
import type { ThreadView } from "@/lib/domain/thread";
import { type Fork, ForkDialog } from "./fork-dialog";
import { StepRow } from "./step-row";

/** `fork` is absent for a reader who may not fork. */
type Props = { thread: ThreadView; steps: StepView[]; fork: Fork | undefined };

export function Timeline({ thread, steps, fork }: Props): ReactNode {
  const [forking, setForking] = useState<StepView>();
  const callsOf = ({ id }: StepView): string[] =>
    steps.flatMap((step) => (step.kind === "tool" && step.batchId === id ? [step.tool] : []));

  const list = (nodes: StepNode[], label: string): ReactNode => (
    <ol aria-label={label}>
      {nodes.map(({ step, children }) => (
        <StepRow
          key={step.id}
          step={step}
          calls={callsOf(step)}
          inherited={step.threadId !== thread.id}
          live={thread.status === "running"}
          onFork={fork ? () => setForking(step) : undefined}
        >
          {children.length > 0 && <div className="mt-2">{list(children, "The subagent's steps")}</div>}
        </StepRow>
      ))}
    </ol>
  );

  return (
    <>
      {list(nestSteps(steps), "Steps")}
      {fork && forking && (
        <ForkDialog threadId={thread.id} step={forking} fork={fork} onClose={() => setForking(undefined)} />
      )}
    </>
  );
}
