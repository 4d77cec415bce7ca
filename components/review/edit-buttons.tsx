import clsx from "clsx";
import type { ReactNode } from "react";
import { ValueView } from "@/components/content/value-view";
import { VisibleText } from "@/components/content/visible-text";
import { Button, SEND_KEYS } from "@/components/ui/button";
import { Notice } from "@/components/ui/notice";
import type { ActionView } from "@/lib/domain/action";
import { describeApprovals } from "@/lib/domain/receipt";
import type { Forecast } from "@/lib/domain/review";
import { oneLine } from "@/lib/domain/text";
import { type Edit, surpriseOf } from "./use-edit";
import type { Review } from "./use-review";

function Consequences({ action, forecast }: { action: ActionView; forecast: Forecast }): ReactNode {
  const { summary, approvalsNeeded, reviewers, restriction, transformed, args } = forecast;
  const needsOthers = approvalsNeeded > 1 || restriction !== null;
  return (
    <Notice tone={surpriseOf(action, forecast) ? "warn" : "neutral"}>
      <p>
        It becomes{" "}
        <bdi className="font-medium">
          “<VisibleText text={oneLine(summary, 300)} />”
        </bdi>
        {needsOthers && `, and needs ${describeApprovals(approvalsNeeded, reviewers)}`}.{" "}
        {restriction
          ? `Your edit will not count as one. ${restriction}`
          : needsOthers && "Yours is the first."}
        {action.approvals > 0 && " Approvals given so far will no longer count."}
      </p>
      {transformed && (
        <div className="mt-1 space-y-1">
          <p>The tool's schema changes what you typed. The tool will get:</p>
          <div className="rounded-lg bg-surface text-ink">
            <ValueView value={args} dense />
          </div>
        </div>
      )}
    </Notice>
  );
}

export function EditButtons({ review, edit }: { review: Review; edit: Edit }): ReactNode {
  const { shown, isCurrent } = edit.forecast;
  const label = shown?.restriction ? "Save changes" : "Approve with changes";
  return (
    // The forecast goes on the side where it does not move the buttons.
    <div className="flex flex-col gap-2 in-data-inline:flex-col-reverse">
      <div
        role="status"
        aria-busy={shown && !isCurrent}
        className={clsx("empty:hidden", !isCurrent && "grayscale")}
      >
        {shown?.changed && <Consequences action={review.action} forecast={shown} />}
      </div>
      {edit.held && (
        <p role="alert" className="text-muted text-xs">
          Not sent yet. Read what changes, then send it again.
        </p>
      )}
      <div className="flex flex-wrap items-center gap-2">
        <Button
          type="submit"
          form={edit.formId}
          variant="primary"
          aria-disabled={!edit.ready || edit.checking || review.busy}
          shortcut={SEND_KEYS}
        >
          {edit.changed ? label : "Approve unchanged"}
        </Button>
        <Button onClick={() => review.open(undefined)}>Back</Button>
        {review.draft.edit && (
          <Button
            variant="ghost"
            onClick={() => review.update({ edit: undefined, openedAt: review.action.revision })}
          >
            Undo my changes
          </Button>
        )}
      </div>
    </div>
  );
}
