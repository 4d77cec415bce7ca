import type { ReactNode } from "react";
import { JsonDiff } from "@/components/content/json-diff";
import { ValueView } from "@/components/content/value-view";
import { VisibleText } from "@/components/content/visible-text";
import { Time } from "@/components/ui/time";
import type { ActionView, DecisionView } from "@/lib/domain/action";

const PHRASES: Record<DecisionView["type"], string> = {
  approve: "approved",
  edit: "edited and approved",
  reject: "rejected",
  respond: "answered",
  succeeded: "said that it happened",
  failed: "said that it did not happen",
  retry: "had it run again",
};

export function WhoDecided({ decision }: { decision: Pick<DecisionView, "type" | "by"> }): ReactNode {
  return (
    <>
      <bdi className="font-medium">
        <VisibleText text={decision.by.name} />
      </bdi>{" "}
      {PHRASES[decision.type]}
    </>
  );
}

/** Who decided what and when. An edit shows what it changed from the revision before it. */
export function DecisionRecord({ action }: { action: ActionView }): ReactNode {
  const argsBefore = (revision: number) =>
    action.decisions.find((each) => each.type === "edit" && each.revision === revision - 1)?.args ??
    action.proposedArgs;
  return (
    <ol className="space-y-2 empty:hidden">
      {[...action.decisions.entries()].map(([index, decision]) => (
        <li key={index} className="space-y-1.5">
          <p>
            <WhoDecided decision={decision} />{" "}
            <span className="text-muted">
              <Time at={decision.at} />
            </span>
          </p>
          {decision.type === "edit" && decision.args && (
            <JsonDiff
              before={argsBefore(decision.revision)}
              after={decision.args}
              same="Nothing was changed."
            />
          )}
          {(decision.value !== null || decision.type === "respond") && (
            <div className="border-line-strong border-l-2 pl-3">
              <ValueView value={decision.value} />
            </div>
          )}
        </li>
      ))}
    </ol>
  );
}
