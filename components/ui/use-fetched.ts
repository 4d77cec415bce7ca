import { useEffect, useState } from "react";
import type { ErrorBody, Result } from "@/lib/domain/errors";
import { fetchJson } from "./fetch-json";

type Fetched<T> = { value?: T; error?: ErrorBody; retry(): void };

/** Reads an API path, and again when `version` changes. Until then the answer for that path stays on show. */
export function useFetched<T>(path: string, { version = "", delayMs = 0 } = {}): Fetched<T> {
  const [answer, setAnswer] = useState<{ path: string; result: Result<T> }>();
  const [attempt, setAttempt] = useState(0);
  useEffect(() => {
    const controller = new AbortController();
    const timer = setTimeout(async () => {
      const result = await fetchJson<T>(path, { signal: controller.signal });
      if (!controller.signal.aborted) setAnswer({ path, result });
    }, delayMs);
    return () => {
      clearTimeout(timer);
      controller.abort();
    };
  }, [path, delayMs, version, attempt]);
  const result = answer?.path === path ? answer.result : undefined;
  const retry = (): void => setAttempt(attempt + 1);
  return result?.ok ? { value: result.value, retry } : { error: result?.error, retry };
}
