import { useEffect, useEffectEvent } from "react";
import type { Signal } from "./connect";

const listeners = new Set<(signal: Signal) => void>();

export function emitSignal(signal: Signal): void {
  for (const listener of listeners) listener(signal);
}

/** Calls the listener with each live event while the component is mounted. */
export function useSignals(listener: (signal: Signal) => void): void {
  const onSignal = useEffectEvent(listener);
  useEffect(() => {
    const forward = (signal: Signal): void => onSignal(signal);
    listeners.add(forward);
    return () => void listeners.delete(forward);
  }, []);
}
