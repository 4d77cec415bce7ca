import { hasProblems, startForm } from "@/lib/domain/form/form-state";
import { jsonEqual } from "@/lib/domain/json";
import type { Review, ReviewDraft } from "./use-review";

export function editOf({
  action,
  draft,
}: Review): NonNullable<ReviewDraft["edit"]> & { ready: boolean; changed: boolean } {
  const edit = draft.edit ?? {
    form: startForm(action.currentArgs),
    revision: draft.openedAt ?? action.revision,
  };
  const ready = !hasProblems(edit.form) && edit.revision === action.revision;
  return { ...edit, ready, changed: !jsonEqual(edit.form.value, action.currentArgs) };
}

export const formId = ({ action }: Review): string => `edit-${action.id}`;
