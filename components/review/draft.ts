import { readStored } from "@/components/ui/use-stored";
import type { ActionView } from "@/lib/domain/action";
import { type FormState, hasProblems } from "@/lib/domain/form/form-state";
import { type JsonObject, jsonEqual } from "@/lib/domain/json";

export type Mode = "edit" | "reject" | "respond";

/** What a person has prepared for one action and not yet sent. */
export type ReviewDraft = {
  mode?: Mode;
  /** The revision that was on screen when the form was opened. */
  openedAt?: number;
  edit?: { form: FormState; revision: number };
  reason?: string;
  response?: string;
  responseIsJson?: boolean;
  /** How many decisions the action had when this was last sent. */
  sentAfter?: number;
};

export const draftKey = ({ id }: ActionView): string => `review:${id}`;

/** What an edit starts from. */
export const editableArgs = (action: ActionView): JsonObject => action.inputArgs ?? action.currentArgs;

export const decidedSince = (action: ActionView, count: number, personId: string): boolean =>
  action.decisions.slice(count).some(({ by }) => by.id === personId);

/** A draft is spent once it has been decided with, even if the answer to that never came. */
export function unspent(action: ActionView, stored: ReviewDraft | null, myId: string): ReviewDraft {
  return !stored || decidedSince(action, stored.sentAfter ?? Infinity, myId) ? {} : stored;
}

/** The forms that hold something which the person wrote. */
export function unsentIn(action: ActionView, { edit, reason, response }: ReviewDraft): Mode[] {
  const edited = edit && (hasProblems(edit.form) || !jsonEqual(edit.form.value, editableArgs(action)));
  const held = { edit: edited, reject: reason?.trim(), respond: response?.trim() };
  return (["edit", "reject", "respond"] as const).filter((mode) => held[mode]);
}

export function hasUnsentDraft(action: ActionView, myId: string): boolean {
  return unsentIn(action, unspent(action, readStored(draftKey(action)), myId)).length > 0;
}
