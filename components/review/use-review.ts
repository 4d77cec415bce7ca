import { type RefObject, useRef, useState } from "react";
import { emitSignal } from "@/components/live/connect";
import { type Operation, useOperation } from "@/components/ui/use-operation";
import { useStored } from "@/components/ui/use-stored";
import type { ActionView, DecisionInput, Resolution } from "@/lib/domain/action";
import type { ErrorBody } from "@/lib/domain/errors";
import type { FormState } from "@/lib/domain/form/form-state";

export type ReviewOperations = {
  decide: Operation<{ actionId: string; decision: DecisionInput }, ActionView>;
  resolve: Operation<{ actionId: string; outcome: Resolution; attempt: number; revision: number }>;
};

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
};

export type Review = {
  action: ActionView;
  draft: ReviewDraft;
  /** The form that is open. A draft's form closes when its decision is no longer on offer. */
  mode: Mode | undefined;
  /** Counts the times the person opened a form. A form restored from a draft does not take the focus. */
  opened: number;
  busy: boolean;
  error: ErrorBody | null;
  /** The id of the preview that is on show. An approval names it, for the record. */
  previewId: RefObject<string | null>;
  open(mode: Mode | undefined): void;
  update(change: ReviewDraft): void;
  discard(): void;
  decide(decision: DecisionInput, byKey: boolean): Promise<void>;
};

export type OnDecided = (action: ActionView, byKey: boolean) => void;

export function useReview(given: ActionView, operations: ReviewOperations, onDecided?: OnDecided): Review {
  const [stored, store] = useStored<ReviewDraft>(`review:${given.id}`);
  const [confirmed, setConfirmed] = useState<ActionView>();
  const [opened, setOpened] = useState(0);
  const { run, busy, error, clearError } = useOperation(operations.decide);
  // The server's answer to a decision is newer than the page until the page has been read again.
  const action = confirmed && confirmed.decisions.length > given.decisions.length ? confirmed : given;
  const previewId = useRef<string>(null);
  const draft = stored ?? {};

  function update(change: ReviewDraft): void {
    clearError();
    store({ ...draft, ...change });
  }

  function open(mode: Mode | undefined): void {
    update({ mode, openedAt: action.revision });
    setOpened(opened + 1);
  }

  async function decide(decision: DecisionInput, byKey: boolean): Promise<void> {
    const approves = decision.type === "approve" || decision.type === "edit";
    const seen = { revision: action.revision, ...(approves && { previewId: previewId.current }) };
    const result = await run({ actionId: action.id, decision: { ...seen, ...decision } });
    if (result?.ok) {
      setConfirmed(result.value);
      store(null);
      onDecided?.(result.value, byKey);
    }
    if (result?.ok || result?.error.code === "conflict")
      emitSignal({ type: "action", threadId: action.threadId, actionId: action.id });
  }

  const mode = draft.mode && action.offered.includes(draft.mode) ? draft.mode : undefined;
  return {
    action,
    draft,
    mode,
    opened,
    busy,
    error,
    previewId,
    open,
    update,
    discard: () => store(null),
    decide,
  };
}
