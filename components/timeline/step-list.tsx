import { type KeyboardEvent, type ReactNode, useEffect, useMemo, useRef } from "react";
import { useCommands } from "@/components/commands/commands";
import { Button } from "@/components/ui/button";
import { ErrorNotice } from "@/components/ui/notice";
import type { StepView } from "@/lib/domain/step";
import { readingOrder, toTurns } from "@/lib/domain/turns";
import type { RowHandlers } from "./step-row";
import { TurnView } from "./turn-view";
import type { StepWindow } from "./use-step-window";

type Props = RowHandlers & { threadId: string; window: StepWindow; selected: StepView | undefined };

export function StepList({
  threadId,
  window: { steps, ...window },
  selected,
  ...handlers
}: Props): ReactNode {
  const turns = useMemo(() => toTurns(steps), [steps]);
  const order = useMemo(() => readingOrder(steps), [steps]);
  const movedByKey = useRef(false);
  const selectedId = selected?.id;

  useEffect(() => {
    const row = document.getElementById(`step-${selectedId}`);
    row?.scrollIntoView({ block: "nearest" });
    if (movedByKey.current) row?.focus({ preventScroll: true });
    movedByKey.current = false;
  }, [selectedId]);

  function move(by: number): void {
    const index = order.findIndex((step) => step.id === selectedId) + by;
    const next = order[Math.min(Math.max(index, 0), order.length - 1)];
    if (index <= 0 && window.hasEarlier) void window.load("earlier");
    if (index >= order.length - 1 && window.hasLater) void window.load("later");
    if (!next || next.id === selectedId) return;
    movedByKey.current = true;
    handlers.onSelect(next);
  }

  useCommands([
    { group: "Timeline", label: "Next step", key: "j", repeats: true, run: () => move(1) },
    { group: "Timeline", label: "Previous step", key: "k", repeats: true, run: () => move(-1) },
  ]);

  function onKeyDown(event: KeyboardEvent): void {
    const by = { ArrowDown: 1, ArrowUp: -1, Home: -order.length, End: order.length }[event.key];
    if (by === undefined) return;
    event.preventDefault();
    move(by);
  }

  // The button stays out of scroll anchoring, so that the steps keep their place when more arrive above them.
  const more = (side: "earlier" | "later"): ReactNode => (
    <div className="space-y-2 p-3 text-center [overflow-anchor:none]">
      <Button size="small" aria-disabled={window.busy} onClick={() => window.load(side)}>
        Show {side} steps
      </Button>
      <ErrorNotice error={window.error} />
    </div>
  );

  return (
    <>
      {window.hasEarlier && more("earlier")}
      <ol aria-label="Steps" onKeyDown={onKeyDown}>
        {turns.map((turn) => (
          <TurnView
            key={turn.id}
            turn={turn}
            threadId={threadId}
            selectedId={selected && turn.steps.includes(selected) ? selectedId : undefined}
            {...handlers}
          />
        ))}
      </ol>
      {window.hasLater && more("later")}
    </>
  );
}
