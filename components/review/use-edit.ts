import { useQuery } from "@tanstack/react-query";
import { useEffect, useRef, useState } from "react";
import { readNow } from "@/components/live/live-provider";
import { queries } from "@/components/live/queries";
import type { ActionView } from "@/lib/domain/action";
import type { Result } from "@/lib/domain/errors";
import { type FormState, hasProblems, startForm } from "@/lib/domain/form/form-state";
import { type JsonObject, jsonEqual } from "@/lib/domain/json";
import type { Forecast } from "@/lib/domain/review";
import type { Review } from "./use-review";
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
