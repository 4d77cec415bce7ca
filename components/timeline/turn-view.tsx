import clsx from "clsx";
import { memo, type ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import { Time } from "@/components/ui/time";
import { nestSteps, type StepNode } from "@/lib/domain/step";
import { spentOn, type Turn, toRows } from "@/lib/domain/turns";
import { type RowHandlers, StepRow } from "./step-row";
import { spentWords } from "./step-words";

/** `selectedId` is set only for the turn that holds the selection. */
type Props = RowHandlers & { turn: Turn; threadId: string; selectedId: string | undefined };

function TurnSteps({ turn: { steps }, threadId, selectedId, ...handlers }: Props): ReactNode {
  const callsOf = (id: string): string[] =>
    steps.flatMap((step) => (step.kind === "tool" && step.batchId === id ? [step.tool] : []));

  const item = ({ step, children }: StepNode, className?: string): ReactNode => (
    <li key={step.id} className={className}>
      <StepRow
        step={step}
        calls={step.kind === "model" ? callsOf(step.id) : []}
        selected={step.id === selectedId}
        {...handlers}
      />
      {children.length > 0 && (
        <ol aria-label="The subagent's steps" className="mb-1 ml-3.5 border-l pl-1.5">
          {rows(children)}
        </ol>
      )}
    </li>
  );

  const rows = (nodes: StepNode[]): ReactNode =>
    toRows(nodes).map((row) =>
      row.length === 1 ? (
        row.map((node) => item(node))
      ) : (
        <li key={row[0]?.step.id}>
          <ol aria-label="Calls made together" className="my-1 flex flex-wrap items-start gap-1.5">
            {row.map((node) =>
              item(
                node,
                clsx(
                  "min-w-0 rounded-lg border p-0.5",
                  node.children.length > 0 ? "flex-[9_1_20rem]" : "flex-[1_1_14.5rem]",
                ),
              ),
            )}
          </ol>
        </li>
      ),
    );

  const [first] = steps;
  return (
    // The browser lays out only the turns that are on screen.
    <li className="border-b px-2 py-2 [contain-intrinsic-block-size:auto_12rem] [content-visibility:auto] last:border-0">
      <p className="flex flex-wrap items-center gap-x-2 px-2 text-muted text-xs">
        {first && <Time at={first.createdAt} />}
        {first?.threadId !== threadId && <Badge>Inherited</Badge>}
        <span className="ml-auto tabular-nums">{spentWords(spentOn(steps))}</span>
      </p>
      <ol aria-label="Turn">{rows(nestSteps(steps))}</ol>
    </li>
  );
}

/** Renders again only if one of its own steps, or its part in the selection, has changed. */
export const TurnView = memo(
  TurnSteps,
  (a, b) =>
    a.selectedId === b.selectedId &&
    a.onSelect === b.onSelect &&
    a.onFork === b.onFork &&
    a.turn.steps.length === b.turn.steps.length &&
    a.turn.steps.every((step, i) => step === b.turn.steps[i]),
);
