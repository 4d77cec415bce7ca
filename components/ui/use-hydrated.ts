import { useSyncExternalStore } from "react";

const never = (): (() => void) => () => {};

/** False until the page's scripts run. A control that needs them stays disabled, rather than losing input. */
export function useHydrated(): boolean {
  return useSyncExternalStore(
    never,
    () => true,
    () => false,
  );
}
