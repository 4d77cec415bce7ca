import { type Json, type JsonObject, jsonEqual } from "./json";

/** A key that says which thing a call is about, such as `order_id`, `invoiceNumber` or `file_path`. */
const NAMES_A_THING = /(^|[^a-z])(ids?|number|no|ref|reference|key|path|sku|url|uri)$/;

const isSubject = (key: string): boolean =>
  NAMES_A_THING.test(key.replace(/(?<=[a-z])(?=[A-Z])/g, "_").toLowerCase());

const wordsOf = (value: Json | undefined): Set<string> =>
  new Set(
    JSON.stringify(value ?? null)
      .slice(0, 20_000)
      .toLowerCase()
      .match(/[\p{L}\p{N}@._-]+/gu),
  );

function overlap(a: Json | undefined, b: Json | undefined): number {
  if (jsonEqual(a, b)) return 1;
  // A number is what an agent most often corrects, and says nothing of what the call is about.
  if (typeof a === "number" && typeof b === "number") return 0.5;
  const [ours, theirs] = [wordsOf(a), wordsOf(b)];
  return [...ours].filter((word) => theirs.has(word)).length / Math.max(ours.size, theirs.size, 1);
}

/** How much two calls of one tool are tries at the same thing, up to 1. Zero if they are about different things. */
export function likeness(a: JsonObject, b: JsonObject): number {
  const keys = [...new Set([...Object.keys(a), ...Object.keys(b)])];
  if (keys.length === 0) return 1;
  const shared = keys.filter((key) => a[key] != null && b[key] != null);
  const mean = keys.reduce((sum, key) => sum + overlap(a[key], b[key]), 0) / keys.length;
  const subjects = shared.filter(isSubject);
  if (subjects.length > 0) return subjects.every((key) => jsonEqual(a[key], b[key])) ? mean : 0;
  // With no id to go by, a short text that is wholly different, such as a payee, is another subject.
  const isOther = (key: string): boolean =>
    typeof a[key] === "string" && a[key].length <= 60 && overlap(a[key], b[key]) === 0;
  return mean >= 0.5 && !shared.some(isOther) ? mean : 0;
}
