import { useQuery } from "@tanstack/react-query";
import { type RefObject, useEffect, useRef, useState } from "react";
import { emitSignal } from "@/components/live/connect";
import { readNow } from "@/components/live/live-provider";
import { queries } from "@/components/live/queries";
import { type Operation, useOperation } from "@/components/ui/use-operation";
import { useStored } from "@/components/ui/use-stored";
import type { ActionView, DecisionInput, Resolution } from "@/lib/domain/action";
import type { ErrorBody, Result } from "@/lib/domain/errors";
import { type FormState, hasProblems, startForm } from "@/lib/domain/form/form-state";
import { type JsonObject, jsonEqual } from "@/lib/domain/json";
import type { Forecast } from "@/lib/domain/review";
import { useSeen } from "./use-seen";

const TYPING_MS = 200;

type Forecasting = {
  /** The latest answer, which stays on show until the next. */
  shown: Forecast | undefined;
  isCurrent: boolean;
  /** The answer for the arguments as they are now, without waiting for a pause in typing. */
  now(): Promise<Result<Forecast>>;
};

/** Asks the server what an edit would come to, as it is typed. With no `args` it asks nothing. */
function useForecast(action: ActionView, args: JsonObject | undefined): Forecasting {
  const query = queries.forecast(action, args);
  const question = String(query.queryKey);
  const [pausedAt, setPausedAt] = useState<string>();
  useEffect(() => {
    const timer = setTimeout(() => setPausedAt(question), TYPING_MS);
    return () => clearTimeout(timer);
  }, [question]);
  const answer = useQuery({ ...query, enabled: args !== undefined && pausedAt === question });
  const isCurrent = !args || !(answer.isPending || answer.isPlaceholderData);
  return { shown: args && answer.data, isCurrent, now: () => readNow(query) };
}

export type Edit = {
  formId: string;
  form: FormState;
  /** The revision that it began from. */
  revision: number;
  original: JsonObject;
  ready: boolean;
  changed: boolean;
  forecast: Forecasting;
  /** Whether it waits for the forecast in order to be sent. */
  checking: boolean;
  /** Whether it was held back, because its forecast had not been read. */
  held: boolean;
  send(byKey: boolean): Promise<void>;
};

/** What an edit's author would not expect. Empty if there is nothing. */
export function surpriseOf(action: ActionView, forecast: Forecast | undefined): string {
  if (!forecast) return "";
  const { transformed, args, approvalsNeeded, restriction } = forecast;
  if (!transformed && !restriction && approvalsNeeded === action.approvalsNeeded) return "";
  return JSON.stringify([transformed && args, approvalsNeeded, restriction]);
}

/** An edit that holds a surprise is sent only once the card has said so for a moment. */
export function useEdit({ action, draft, mode, decide }: Review): Edit {
  const original = action.inputArgs ?? action.currentArgs;
  const { form, revision } = draft.edit ?? {
    form: startForm(original),
    revision: draft.openedAt ?? action.revision,
  };
  const ready = !hasProblems(form) && revision === action.revision;
  const changed = !jsonEqual(form.value, original);
  const args = mode === "edit" && ready && changed ? form.value : undefined;
  const forecast = useForecast(action, args);
  const onShow = surpriseOf(action, forecast.shown);
  const { seen } = useSeen(onShow);
  const [checking, setChecking] = useState(false);
  const [heldAt, setHeldAt] = useState<string>();
  const typed = JSON.stringify(args);
  const stillTyped = useRef(typed);
  useEffect(() => {
    stillTyped.current = typed;
    return () => {
      stillTyped.current = "";
    };
  }, [typed]);

  async function send(byKey: boolean): Promise<void> {
    if (checking) return;
    if (!args) {
      const canApprove = action.offered.includes("approve");
      return decide(canApprove ? { type: "approve" } : { type: "edit", args: original }, byKey);
    }
    setChecking(true);
    const result = await forecast.now();
    setChecking(false);
    if (stillTyped.current !== typed) return;
    // The decision is refused for the same cause, and the form shows that.
    if (!result.ok) return decide({ type: "edit", args }, byKey);
    const surprise = surpriseOf(action, result.value);
    if (surprise && !(seen && surprise === onShow)) return setHeldAt(typed);
    return decide({ type: "edit", args: result.value.inputArgs, expectedArgs: result.value.args }, byKey);
  }

  const held = args !== undefined && heldAt === typed;
  return {
    formId: `edit-${action.id}`,
    form,
    revision,
    original,
    ready,
    changed,
    forecast,
    checking,
    held,
    send,
  };
}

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
