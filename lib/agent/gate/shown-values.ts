import { fromJsonText, isJsonObject, isRecord, type Json, type JsonObject } from "@/lib/domain/json";

/** JSON would refuse these, or write them as `{}` or `null`. */
function inWords(_key: string, value: unknown): unknown {
  if (typeof value === "bigint" || value instanceof RegExp) return String(value);
  if (typeof value === "number" && !Number.isFinite(value)) return String(value);
  return value instanceof Set || value instanceof Map ? [...value] : value;
}

/** What a card shows of the value that a tool's function gets. */
export function shownValues(value: unknown): JsonObject {
  const shown = fromJsonText(JSON.stringify(value, inWords) ?? "null");
  return isJsonObject(shown) ? shown : { input: shown };
}

/** The given arguments, with what a schema added to them, such as a default that it drew. */
export function withAdditions(given: Json, shown: Json | undefined): Json {
  if (Array.isArray(given) && Array.isArray(shown))
    return given.map((item, i) => withAdditions(item, shown[i]));
  if (!isRecord(given) || !isJsonObject(shown)) return given;
  const kept = Object.entries(given).map(([key, item]) => [key, withAdditions(item, shown[key])]);
  return { ...shown, ...Object.fromEntries(kept) };
}
