import { unstable_isUnrecognizedActionError, unstable_rethrow } from "next/navigation";
import { useRef, useState, useSyncExternalStore } from "react";
import type { ErrorBody, Result } from "@/lib/domain/errors";

const never = (): (() => void) => () => {};

/** False until the page's scripts run. A control that needs them stays disabled, rather than losing input. */
export function useHydrated(): boolean {
  return useSyncExternalStore(
    never,
    () => true,
    () => false,
  );
}

/** A server action, as a page hands it to a component. */
export type Operation<Input, Output = unknown> = (input: Input) => Promise<Result<Output>>;

type State<Input, Output> = {
  /** Resolves to null while an earlier call is in flight, so a double click sends one request. */
  run(input: Input): Promise<Result<Output> | null>;
  busy: boolean;
  error: ErrorBody | null;
  clearError(): void;
};

function unanswered(error: unknown): Result<never> {
  unstable_rethrow(error);
  const message = unstable_isUnrecognizedActionError(error)
    ? "Countersign was updated. Reload the page and try again."
    : "The server did not answer, so this may not have gone through. Check your connection and try again.";
  return { ok: false, error: { code: "unavailable", message } };
}

export function useOperation<Input, Output>(operation: Operation<Input, Output>): State<Input, Output> {
  const inFlight = useRef(false);
  const [busy, setBusy] = useState(false);
  const [error, setError] = useState<ErrorBody | null>(null);

  async function run(input: Input): Promise<Result<Output> | null> {
    if (inFlight.current) return null;
    inFlight.current = true;
    setBusy(true);
    setError(null);
    try {
      const result = await operation(input).catch(unanswered);
      if (!result.ok) setError(result.error);
      return result;
    } finally {
      inFlight.current = false;
      setBusy(false);
    }
  }

  return { run, busy, error, clearError: () => setError(null) };
}
