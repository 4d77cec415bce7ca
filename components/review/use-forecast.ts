import { useEffect, useRef, useState } from "react";
import { fetchJson } from "@/components/ui/fetch-json";
import type { ActionView } from "@/lib/domain/action";
import type { Result } from "@/lib/domain/errors";
import type { JsonObject } from "@/lib/domain/json";
import type { Forecast } from "@/lib/domain/review";

const TYPING_MS = 200;

export type Forecasting = {
  /** The latest answer, which stays on show until the next. */
  shown: Forecast | undefined;
  isCurrent: boolean;
  /** The answer for the arguments as they are now, without waiting for a pause in typing. */
  now(): Promise<Result<Forecast>>;
};

/** Asks the server what an edit would come to, as it is typed. With no `args` it asks nothing. */
export function useForecast({ id, revision }: ActionView, args: JsonObject | undefined): Forecasting {
  const question = args && `${revision}:${JSON.stringify(args)}`;
  const [answer, setAnswer] = useState<{ question: typeof question; value: Forecast | undefined }>();
  const latest = useRef<{ question: typeof question; result: Promise<Result<Forecast>> }>(undefined);

  async function now(): Promise<Result<Forecast>> {
    if (!latest.current || latest.current.question !== question)
      latest.current = { question, result: fetchJson(`/actions/${id}/forecast`, { body: { args } }) };
    const asked = latest.current;
    const result = await asked.result;
    if (latest.current !== asked) return result;
    setAnswer({ question, value: result.ok ? result.value : undefined });
    if (!result.ok) latest.current = undefined;
    return result;
  }

  useEffect(() => {
    if (!question) return;
    const timer = setTimeout(now, TYPING_MS);
    return () => clearTimeout(timer);
  }, [question]);

  return { shown: args && answer?.value, isCurrent: answer?.question === question, now };
}
