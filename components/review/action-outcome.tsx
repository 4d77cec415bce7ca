import { LoaderCircle } from "lucide-react";
import type { ReactNode } from "react";
import { LongText } from "@/components/content/long-text";
import { ResultView } from "@/components/content/result-view";
import { Notice } from "@/components/ui/notice";
import { Section } from "@/components/ui/section";
import { Time } from "@/components/ui/time";
import type { ActionStatus, ActionView } from "@/lib/domain/action";

const UNDER_WAY: Partial<Record<ActionStatus, string>> = {
  approved: "Waiting for a worker to start it.",
  running: "The tool is running.",
  paused: "The tool has started, and is waiting for a person.",
};

export function ActionOutcome({ action }: { action: ActionView }): ReactNode {
  const { status, outcome, startedAt } = action;
  if (UNDER_WAY[status]) {
    return (
      <p className="flex items-center gap-2 text-muted">
        {status !== "paused" && <LoaderCircle aria-hidden className="size-3.5 animate-spin" />}
        {UNDER_WAY[status]}
      </p>
    );
  }
  switch (status) {
    case "unknown":
      return (
        <Notice tone="bad">
          <p className="font-medium">
            The tool started {startedAt && <Time at={startedAt} />} and no result came back.
          </p>
          {outcome && <LongText text={outcome} />}
          {!action.askedBy && (
            <p>
              Its idempotency key is <code>{action.id}</code>.
            </p>
          )}
        </Notice>
      );
    case "succeeded":
      return (
        outcome !== null && (
          <Section title="Result">
            <ResultView text={outcome} />
          </Section>
        )
      );
    case "failed":
      return (
        <Section title="Error">
          <Notice tone="bad">
            <LongText text={outcome ?? "The tool failed."} />
          </Notice>
        </Section>
      );
    case "expired":
      return (
        <Notice>
          {action.decidedAt && action.expiresAt && action.decidedAt < action.expiresAt
            ? "It was approved, but no worker started it before its deadline, so it did not run."
            : "Nobody decided in time, so it did not run."}
        </Notice>
      );
    case "cancelled":
      return (
        <Notice>
          <LongText text={outcome ?? "It was cancelled."} />
        </Notice>
      );
    default:
      return null;
  }
}
