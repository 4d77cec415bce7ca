import type { ReactNode } from "react";
import { Button, SEND_KEYS } from "@/components/ui/button";
import { Field, Textarea } from "@/components/ui/controls";
import { DecisionForm } from "./decision-form";
import type { Review } from "./use-review";

type ReasonProps = { reason: string; canned: string[]; onChange(reason: string): void };

export function ReasonField({ reason, canned, onChange }: ReasonProps): ReactNode {
  return (
    <Field label="Reason (optional)" hint="The agent reads this.">
      {(control) => (
        <>
          <Textarea {...control} value={reason} onChange={({ target }) => onChange(target.value)} />
          <div className="flex flex-wrap gap-1.5 py-1 empty:hidden">
            {canned.map((text) => (
              <Button
                key={text}
                size="small"
                className="max-w-full font-normal aria-pressed:border-accent aria-pressed:bg-accent-soft"
                aria-pressed={reason === text}
                onClick={() => onChange(reason === text ? "" : text)}
              >
                <span className="truncate">{text}</span>
              </Button>
            ))}
          </div>
        </>
      )}
    </Field>
  );
}

export function RejectForm({ review }: { review: Review }): ReactNode {
  const { reason = "" } = review.draft;
  return (
    <DecisionForm
      label="Rejection"
      opened={review.opened}
      onSubmit={(byKey) => review.decide({ type: "reject", message: reason.trim() || undefined }, byKey)}
      onCancel={() => review.open(undefined)}
    >
      <ReasonField
        reason={reason}
        canned={review.action.rejectReasons}
        onChange={(text) => review.update({ reason: text })}
      />
      <div className="flex gap-2">
        <Button type="submit" variant="danger" aria-disabled={review.busy} shortcut={SEND_KEYS}>
          Reject
        </Button>
        <Button onClick={() => review.open(undefined)}>Back</Button>
      </div>
    </DecisionForm>
  );
}
