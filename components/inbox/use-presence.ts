import { useEffect, useRef, useState } from "react";
import { useSignals } from "@/components/live/connect";
import { request } from "@/components/live/queries";
import type { Person } from "@/lib/domain/people";
import type { PresenceState } from "@/lib/domain/review";

const ARRIVAL_MS = 300;
const BEAT_MS = 10_000;

function tell(actionId: string, state: PresenceState): void {
  request(`/actions/${actionId}/presence`, { state }, { keepalive: true }).catch(() => {});
}

/**
 * The other people who have this action open. Nothing is stored: each says so now and then, answers a
 * newcomer at once, and is forgotten after two missed beats.
 */
export function usePresence(actionId: string, myId: string, active: boolean): Person[] {
  const [others, setOthers] = useState<(Person & { heardAt: number })[]>([]);
  const present = useRef(false);

  useEffect(() => {
    if (!active) return;
    function set(here: boolean): void {
      if (here || present.current) tell(actionId, !here ? "left" : present.current ? "here" : "arrived");
      present.current = here;
    }
    function beat(): void {
      set(!document.hidden);
      setOthers((known) => known.filter(({ heardAt }) => Date.now() - heardAt < BEAT_MS * 2.5));
    }
    const listening = new AbortController();
    // Someone who is only passing through with the keys is not announced.
    const arrival = setTimeout(beat, ARRIVAL_MS);
    const beats = setInterval(beat, BEAT_MS);
    document.addEventListener("visibilitychange", beat, listening);
    window.addEventListener("pagehide", () => set(false), listening);
    return () => {
      clearTimeout(arrival);
      clearInterval(beats);
      listening.abort();
      set(false);
    };
  }, [actionId, active]);

  useSignals((signal) => {
    if (signal.type === "resync" && present.current) tell(actionId, "arrived");
    if (signal.type !== "presence" || signal.actionId !== actionId || signal.person.id === myId) return;
    const { person, state } = signal;
    if (state === "arrived" && present.current) tell(actionId, "here");
    setOthers((known) => {
      const rest = known.filter(({ id }) => id !== person.id);
      return state === "left" ? rest : [...rest, { ...person, heardAt: Date.now() }];
    });
  });

  return active ? others.toSorted((a, b) => a.name.localeCompare(b.name)) : [];
}
