import type { ReactNode } from "react";
import { Button, SEND_KEYS } from "@/components/ui/button";
import { editOf, formId } from "./edit-state";
import type { Review } from "./use-review";

export function EditButtons({ review }: { review: Review }): ReactNode {
  const { ready, changed } = editOf(review);
  return (
    <div className="flex flex-wrap gap-2">
      <Button
        type="submit"
        form={formId(review)}
        variant="primary"
        aria-disabled={!ready || review.busy}
        shortcut={SEND_KEYS}
      >
        {changed ? "Approve with changes" : "Approve unchanged"}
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
  );
}
