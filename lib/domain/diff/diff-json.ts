import { diffArrays } from "diff";
import { childAt, isJsonObject, type Json, type JsonPath, jsonEqual } from "../json";

/** `before` is undefined for an addition, `after` for a removal. */
export type JsonChange = { path: JsonPath; before: Json | undefined; after: Json | undefined };

const MAX_ALIGNED_EDITS = 200;

/** The smallest values that differ. A removed item has its old index, any other its new one. */
export function diffJson(
  before: Json | undefined,
  after: Json | undefined,
  path: JsonPath = [],
): JsonChange[] {
  if (before === after) return [];
  if (Array.isArray(before) && Array.isArray(after)) return diffItems(before, after, path);
  if (!isJsonObject(before) || !isJsonObject(after)) return [{ path, before, after }];
  const keys = new Set([...Object.keys(before), ...Object.keys(after)]);
  return [...keys].flatMap((key) => diffJson(childAt(before, key), childAt(after, key), [...path, key]));
}

/** Aligns equal items first, so that removing one does not show all that follow as changed. */
function diffItems(before: Json[], after: Json[], path: JsonPath): JsonChange[] {
  const runs = diffArrays(before, after, { comparator: jsonEqual, maxEditLength: MAX_ALIGNED_EDITS });
  if (!runs) return [{ path, before, after }];
  const changes: JsonChange[][] = [];
  let from = 0;
  let to = 0;
  for (const [i, run] of runs.entries()) {
    if (run.added && runs[i - 1]?.removed) continue;
    const next = runs[i + 1];
    const old = run.added ? 0 : run.count;
    const fresh = run.removed ? (next?.added ? next.count : 0) : run.count;
    for (let n = 0; (run.added || run.removed) && n < Math.max(old, fresh); n++) {
      const was = n < old ? before[from + n] : undefined;
      const is = n < fresh ? after[to + n] : undefined;
      changes.push(diffJson(was, is, [...path, n < fresh ? to + n : from + n]));
    }
    from += old;
    to += fresh;
  }
  return changes.flat();
}
