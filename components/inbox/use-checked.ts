import { useState } from "react";
import { toast } from "sonner";
import { MAX_BULK_ACTIONS, type QueueRow } from "@/lib/domain/review";

export type Checked = {
  ids: string[];
  /** Undefined for a row that cannot be checked. */
  stateOf(row: QueueRow): boolean | undefined;
  /** Checks them all, or if they all are, unchecks them. */
  toggle(rows: QueueRow[]): void;
  clear(): void;
};

/** The rows picked for a bulk decision. One that has left the list is no longer picked. */
export function useChecked(rows: QueueRow[], mayDecide: boolean): Checked {
  const [picked, setPicked] = useState<string[]>([]);
  const checkable = (row: QueueRow): boolean =>
    mayDecide && row.kind === "approval" && row.status === "pending";
  const ids = rows.filter((row) => checkable(row) && picked.includes(row.id)).map((row) => row.id);

  function toggle(some: QueueRow[]): void {
    const given = some.filter(checkable).map((row) => row.id);
    const allChecked = given.every((id) => ids.includes(id));
    const next = allChecked ? ids.filter((id) => !given.includes(id)) : [...new Set([...ids, ...given])];
    if (next.length > MAX_BULK_ACTIONS) toast(`You can decide ${MAX_BULK_ACTIONS} actions at a time.`);
    setPicked(next.slice(0, MAX_BULK_ACTIONS));
  }

  return {
    ids,
    stateOf: (row) => (checkable(row) ? ids.includes(row.id) : undefined),
    toggle,
    clear: () => setPicked([]),
  };
}
