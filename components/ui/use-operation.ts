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

const NO_ANSWER: ErrorBody = {
  code: "unavailable",
  message:
    "The server did not answer, so this may not have gone through. Check your connection and try again.",
};

function unanswered(error: unknown): Result<never> {
  unstable_rethrow(error);
  const updated = { ...NO_ANSWER, message: "Countersign was updated. Reload the page and try again." };
  return { ok: false, error: unstable_isUnrecognizedActionError(error) ? updated : NO_ANSWER };
}

/** Asks the server what came of a call: its value, "nothing", or "unknown" if that cannot be read either. */
type FindOut<Input, Output> = (input: Input) => Promise<{ value: Output } | "nothing" | "unknown">;

async function call<Input, Output>(
  operation: Operation<Input, Output>,
  input: Input,
  findOut?: FindOut<Input, Output>,
): Promise<Result<Output>> {
  const result = await operation(input).catch(unanswered);
  if (result.ok || !findOut || !["unavailable", "internal"].includes(result.error.code)) return result;
  const found = await findOut(input);
  if (typeof found === "object") return { ok: true, ...found };
  if (found === "unknown" || result.error !== NO_ANSWER) return result;
  const message = "This has not reached the server, so nothing is decided. Try again.";
  return { ok: false, error: { ...NO_ANSWER, message } };
}

export function useOperation<Input, Output>(
  operation: Operation<Input, Output>,
  findOut?: FindOut<Input, Output>,
): State<Input, Output> {
  const inFlight = useRef(false);
  const [busy, setBusy] = useState(false);
  const [error, setError] = useState<ErrorBody | null>(null);

  async function run(input: Input): Promise<Result<Output> | null> {
    if (inFlight.current) return null;
    inFlight.current = true;
    setBusy(true);
    setError(null);
    try {
      const result = await call(operation, input, findOut);
      if (!result.ok) setError(result.error);
      return result;
    } finally {
      inFlight.current = false;
      setBusy(false);
    }
  }

  return { run, busy, error, clearError: () => setError(null) };
}
