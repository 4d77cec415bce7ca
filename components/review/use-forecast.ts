import { useQuery } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { readNow } from "@/components/live/live-provider";
import { queries } from "@/components/live/queries";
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
export function useForecast(action: ActionView, args: JsonObject | undefined): Forecasting {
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
