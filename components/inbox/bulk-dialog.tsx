import { type KeyboardEvent, type ReactNode, useState } from "react";
import { toast } from "sonner";
import { ValueView } from "@/components/content/value-view";
import { VisibleText } from "@/components/content/visible-text";
import { RewriteWarning } from "@/components/forks/rewritten";
import { ForkWarning } from "@/components/review/action-header";
import { ReasonField } from "@/components/review/decision-forms";
import { WhoDecided } from "@/components/review/decision-record";
import { EditedBadge } from "@/components/review/status-badge";
import { useSeen } from "@/components/review/use-seen";
import { Badge } from "@/components/ui/badge";
import { Button, SEND_KEYS } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { ErrorNotice, Notice } from "@/components/ui/notice";
import { type Operation, useOperation } from "@/components/ui/use-operation";
import type { ActionView } from "@/lib/domain/action";
import { shapeOf } from "@/lib/domain/form/field-shape";
import type { BulkDecision, BulkItem, BulkOutcome } from "@/lib/domain/review";
import { plural } from "@/lib/domain/text";
import { useInbox } from "./inbox-context";

type Props = {
  type: BulkDecision["type"];
  /** As they were when the dialog opened. These revisions, and no later ones, are what is decided. */
  items: BulkItem[];
  decide: Operation<BulkDecision, BulkOutcome[]>;
  onDecided(): void;
  onClose(): void;
};

const WORDS = { approve: ["Approve", "Approved"], reject: ["Reject", "Rejected"] } as const;

function WhyLeftOut({ action, type }: { action: ActionView; type: Props["type"] }): ReactNode {
  const decision = action.decisions.at(-1);
  if (action.status === "pending") return action.restriction ?? `Its rule does not let you ${type} it.`;
  return decision ? <WhoDecided decision={decision} /> : "It is no longer pending.";
}

export default function BulkDialog({ type, items, decide, onDecided, onClose }: Props): ReactNode {
  const [reason, setReason] = useState("");
  const [outcomes, setOutcomes] = useState<BulkOutcome[]>();
  const { run, busy, error } = useOperation(decide);
  const { seen, ifSeen } = useSeen("bulk");
  const { followOutcome } = useInbox();
  const [verb, done] = WORDS[type];
  const included = items.map(({ action }) => action).filter(({ offered }) => offered.includes(type));
  const canned = included[0]?.rejectReasons.filter((text) =>
    included.every((each) => each.rejectReasons.includes(text)),
  );

  async function submit(): Promise<void> {
    const result = await run({
      type,
      message: reason.trim() || undefined,
      items: included.map(({ id, revision }) => ({ actionId: id, revision })),
    });
    if (!result?.ok) return;
    onDecided();
    const refused = new Set(result.value.flatMap(({ actionId, error }) => (error ? actionId : [])));
    if (type === "approve") for (const action of included) if (!refused.has(action.id)) followOutcome(action);
    if (refused.size > 0) return setOutcomes(result.value);
    toast(`${done} ${plural(included.length, "action")}`);
    onClose();
  }

  const canSubmit = !outcomes && included.length > 0;
  function onKeyDown(event: KeyboardEvent): void {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey) || event.nativeEvent.isComposing) return;
    event.preventDefault();
    if (canSubmit && !event.repeat) ifSeen(submit);
  }

  const title = outcomes
    ? `${done} ${outcomes.filter((outcome) => !outcome.error).length} of ${plural(outcomes.length, "action")}`
    : `${verb} ${plural(included.length, "action")}?`;
  return (
    <Dialog
      wide
      title={title}
      description="Each gets its own decision in the record."
      onClose={onClose}
      onKeyDown={onKeyDown}
    >
      <ul
        // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it
        tabIndex={0}
        aria-label="Selected actions"
        className="-mx-2 min-h-24 space-y-4 overflow-y-auto rounded-lg p-2 -outline-offset-2"
      >
        {items.map(({ action, ranInRelative }) => {
          const outcome = outcomes?.find(({ actionId }) => actionId === action.id);
          return (
            <li key={action.id} className="space-y-1.5">
              <p className="flex items-baseline justify-between gap-3">
                <span className="min-w-0 font-medium wrap-anywhere">
                  <VisibleText text={action.summary} />
                </span>
                {outcome && !outcome.error ? (
                  <Badge tone="good">{done}</Badge>
                ) : (
                  <code className="text-muted text-xs">{action.tool}</code>
                )}
              </p>
              <EditedBadge {...action} />
              {!included.includes(action) && (
                <Notice>
                  Left out. <WhyLeftOut action={action} type={type} />
                </Notice>
              )}
              <ErrorNotice error={outcome?.error} />
              {type === "approve" && !outcomes && included.includes(action) && (
                <>
                  <ForkWarning ran={ranInRelative} />
                  <RewriteWarning rewrites={action.rewrites} />
                  <ValueView
                    dense
                    value={action.currentArgs}
                    shape={shapeOf((!action.inputArgs && action.schema) || undefined, action.currentArgs)}
                  />
                </>
              )}
            </li>
          );
        })}
      </ul>
      {type === "reject" && !outcomes && (
        <ReasonField reason={reason} canned={canned ?? []} onChange={setReason} />
      )}
      <ErrorNotice error={error} />
      <div className="flex flex-row-reverse items-center gap-2">
        {canSubmit && (
          <Button
            variant={type === "approve" ? "primary" : "danger"}
            shortcut={SEND_KEYS}
            aria-disabled={!seen || busy}
            onClick={() => ifSeen(submit)}
          >
            {verb} {plural(included.length, "action")}
          </Button>
        )}
        <Button onClick={onClose}>{outcomes ? "Done" : busy ? "Hide" : "Cancel"}</Button>
        <p role="status" className="mr-auto text-muted">
          {busy && "Recording the decisions…"}
        </p>
      </div>
    </Dialog>
  );
}
