import type { ReactNode } from "react";
import { emitSignal } from "@/components/live/connect";
import { Button } from "@/components/ui/button";
import { ErrorNotice } from "@/components/ui/notice";
import { useOperation } from "@/components/ui/use-operation";
import type { ActionView, Resolution } from "@/lib/domain/action";
import type { ReviewOperations } from "./operations";
import { useSeen } from "./use-seen";

const CHOICES: { outcome: Resolution; label: string }[] = [
  { outcome: "succeeded", label: "It happened" },
  { outcome: "failed", label: "It did not" },
  { outcome: "retry", label: "Run it again" },
];

type Props = { action: ActionView; resolve: ReviewOperations["resolve"] };

/** Settles an action whose outcome is unknown. */
export function ResolutionBar({ action, resolve }: Props): ReactNode {
  const { run, busy, error } = useOperation(resolve);
  const { seen, ifSeen } = useSeen(
    `${action.id}:${action.attempt}:${action.revision}:${action.decisions.length}`,
  );
  async function choose(outcome: Resolution): Promise<void> {
    const result = await run({
      actionId: action.id,
      outcome,
      attempt: action.attempt,
      revision: action.revision,
    });
    if (result?.ok || result?.error.code === "conflict")
      emitSignal({ type: "action", threadId: action.threadId, actionId: action.id });
  }
  return (
    <>
      <ErrorNotice error={error} />
      <p className="text-muted">
        Check the system that this tool acts on, then say what you found. If it did happen, running it again
        may repeat the effect.
        {action.approvalsNeeded > 1 &&
          ` It runs again only once ${action.approvalsNeeded} people have asked.`}
      </p>
      <div className="flex flex-wrap gap-2">
        {CHOICES.filter(({ outcome }) => action.offered.includes(outcome)).map(({ outcome, label }) => (
          <Button key={outcome} aria-disabled={!seen || busy} onClick={() => ifSeen(() => choose(outcome))}>
            {label}
          </Button>
        ))}
      </div>
    </>
  );
}
