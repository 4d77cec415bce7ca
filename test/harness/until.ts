import { setTimeout as pause } from "node:timers/promises";

/** Gives the first truthy value of `read`. An error counts as "not yet". */
export async function until(what, read, timeoutMs = 45_000) {
  const deadline = Date.now() + timeoutMs;
  for (let wait = 2; ; wait = Math.min(wait * 1.5, 50)) {
    let cause = null;
    try {
      const value = await read();
      if (value) return value;
    } catch (error) {
      cause = error;
    }
    if (Date.now() > deadline) throw new Error(`Timed out waiting until ${what}`, { cause });
    await pause(wait);
  }
}

/** A promise that the test settles by hand. */
export function latch() {
  let open = null;
  const opened = new Promise((resolve) => {
    open = resolve;
  });
  return { open, opened };
}
