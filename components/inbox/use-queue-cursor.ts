import { useParams, useRouter } from "next/navigation";
import { useEffect, useOptimistic, useRef, useTransition } from "react";
import type { Queue } from "./use-queue";

export type QueueCursor = {
  /** Runs ahead of the card, so that the list answers a key at once. */
  selectedId: string | undefined;
  /** Whether the card on screen is about to be replaced. */
  leaving: boolean;
  nextId: string | undefined;
  select(id: string): void;
  move(by: 1 | -1): void;
};

const SIDE_BY_SIDE = "(min-width: 64rem)";

export function useQueueCursor(queue: Queue, search: string): QueueCursor {
  const router = useRouter();
  const { actionId } = useParams<{ actionId?: string }>();
  const [selectedId, showSelected] = useOptimistic(actionId);
  const [, startNavigation] = useTransition();
  const { rows } = queue;
  const index = rows.findIndex((row) => row.id === selectedId);

  // A decided row leaves the list. The rows that were above it then say where it stood.
  const above = useRef(new Set<string>());
  useEffect(() => {
    if (index >= 0) above.current = new Set(rows.slice(0, index).map((row) => row.id));
  }, [rows, index]);
  const before = index >= 0 ? index - 1 : rows.findLastIndex((row) => above.current.has(row.id));
  const after = index >= 0 ? index + 1 : before + 1;

  function select(id: string): void {
    startNavigation(() => {
      showSelected(id);
      router.push(`/inbox/${id}${search}`, { scroll: false });
    });
  }

  function move(by: 1 | -1): void {
    const row = rows[by === 1 ? after : before];
    if (row) select(row.id);
  }

  const firstId = queue.settled && !actionId ? rows[0]?.id : undefined;
  useEffect(() => {
    if (firstId && matchMedia(SIDE_BY_SIDE).matches)
      router.replace(`/inbox/${firstId}${search}`, { scroll: false });
  }, [firstId, search, router]);

  return {
    selectedId,
    leaving: selectedId !== actionId,
    nextId: (rows[after] ?? rows[before])?.id,
    select,
    move,
  };
}
