import { useEffect, useRef, useState } from "react";

const READING_MS = 600;

type Seen = {
  seen: boolean;
  /** Whether an attempt came too soon. */
  refused: boolean;
  /** Runs the work if the subject has been seen. If not, the wait starts again, so drumming never gets through. */
  ifSeen(work: () => void): void;
};

/** A subject counts as seen once it has been in a visible tab for a moment with no attempt to act on it. */
export function useSeen(subject: string): Seen {
  const [seenSubject, setSeenSubject] = useState<string>();
  const [refusedSubject, setRefusedSubject] = useState<string>();
  const restart = useRef(() => {});

  useEffect(() => {
    let timer: ReturnType<typeof setTimeout>;
    function wait(): void {
      clearTimeout(timer);
      setSeenSubject(undefined);
      if (!document.hidden) timer = setTimeout(() => setSeenSubject(subject), READING_MS);
    }
    restart.current = wait;
    wait();
    document.addEventListener("visibilitychange", wait);
    return () => {
      clearTimeout(timer);
      document.removeEventListener("visibilitychange", wait);
    };
  }, [subject]);

  const seen = seenSubject === subject;
  function ifSeen(work: () => void): void {
    setRefusedSubject(seen ? undefined : subject);
    if (seen) work();
    else restart.current();
  }
  return { seen, refused: refusedSubject === subject, ifSeen };
}
