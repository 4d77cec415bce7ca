import { useEffect, useEffectEvent } from "react";
import type { LiveEvent } from "@/lib/domain/live-event";

export type Signal = LiveEvent | { type: "connection"; open: boolean };

/** A tab that has just opened asks the one that holds the stream how it stands. */
type TabMessage = Signal | { type: "hello" };

const listeners = new Set<(signal: Signal) => void>();

/** A page that has changed something says so here, and does not wait for the stream to tell it. */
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

const EVENTS_URL = "/api/v1/events";
const RETRY_MS = 1000;

async function isSignedOut(): Promise<boolean> {
  const response = await fetch(EVENTS_URL).catch(() => null);
  await response?.body?.cancel();
  return response?.status === 401;
}

/** Holds the stream open until aborted. EventSource gives up after an HTTP error, so the retry is ours. */
function stream(emit: (signal: Signal) => void, aborted: AbortSignal): void {
  if (aborted.aborted) return;
  const source = new EventSource(EVENTS_URL);
  const close = (): void => source.close();
  aborted.addEventListener("abort", close);
  source.onopen = () => emit({ type: "connection", open: true });
  source.onmessage = ({ data }) => emit(JSON.parse(data));
  source.onerror = async () => {
    const refused = source.readyState === EventSource.CLOSED;
    close();
    aborted.removeEventListener("abort", close);
    emit({ type: "connection", open: false });
    // Reading the page again sends a person whose session has ended to sign in.
    if (refused && (await isSignedOut())) emit({ type: "resync" });
    setTimeout(() => stream(emit, aborted), RETRY_MS);
  };
}

/**
 * Delivers live events until aborted. A browser allows six connections to a host, so its tabs share one
 * stream: the tab that holds a lock reads it and passes everything on. Web Locks needs HTTPS or localhost;
 * elsewhere each tab holds its own stream, and only while it is visible.
 */
export function connect(personId: string, aborted: AbortSignal): void {
  if (!("locks" in navigator)) {
    let visible = new AbortController();
    const follow = (): void => {
      visible.abort();
      visible = new AbortController();
      if (!document.hidden) stream(emitSignal, visible.signal);
    };
    document.addEventListener("visibilitychange", follow, { signal: aborted });
    aborted.addEventListener("abort", () => visible.abort());
    follow();
    return;
  }

  const name = `countersign-events-${personId}`;
  const tabs = new BroadcastChannel(name);
  const tell = (message: TabMessage): void => (aborted.aborted ? undefined : tabs.postMessage(message));
  let held: Signal | undefined;
  aborted.addEventListener("abort", () => tabs.close());
  tabs.onmessage = ({ data }: MessageEvent<TabMessage>) => {
    if (data.type !== "hello") emitSignal(data);
    else if (held) tell(held);
  };
  tell({ type: "hello" });

  function lead(): Promise<unknown> {
    stream((signal) => {
      if (signal.type === "connection") held = signal;
      emitSignal(signal);
      tell(signal);
    }, aborted);
    return new Promise((release) =>
      aborted.aborted ? release(null) : aborted.addEventListener("abort", release),
    );
  }
  // The request rejects only when it is aborted.
  navigator.locks.request(name, { signal: aborted }, lead).catch(() => {});
}
