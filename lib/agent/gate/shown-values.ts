import { isJsonObject, isRecord, type Json, type JsonObject } from "@/lib/domain/json";

const hasFields = (value: object): boolean =>
  [Object.prototype, null].includes(Object.getPrototypeOf(value)) || Object.keys(value).length > 0;

/** JSON would refuse some values, and write others as `{}` or `null`. One that shows nothing stands as it was given. */
function shown(value: unknown, given: Json | undefined): Json | undefined {
  if (typeof value === "bigint" || value instanceof RegExp) return String(value);
  if (typeof value === "number" && !Number.isFinite(value)) return String(value);
  if (typeof value === "function" || typeof value === "symbol") return given;
  if (typeof value !== "object" || value === null) return value as Json | undefined;
  if ("toJSON" in value && typeof value.toJSON === "function") return shown(value.toJSON(), given);
  const inner = (key: string | number): Json | undefined => (given as JsonObject | undefined)?.[key];
  if (Array.isArray(value) || value instanceof Set || value instanceof Map)
    return [...value].map((item, i) => shown(item, inner(i)) ?? null);
  if (!hasFields(value)) return given;
  const fields = Object.entries(value).map(([key, item]) => [key, shown(item, inner(key))]);
  return Object.fromEntries(fields.filter(([, item]) => item !== undefined));
}

/** What a card shows of the value that a tool's function gets from these arguments. */
export function shownValues(value: unknown, given: JsonObject): JsonObject {
  const all = shown(value, given) ?? null;
  return isJsonObject(all) ? all : { input: all };
}

/** The given arguments, with what a schema added to them, such as a default that it drew. */
export function withAdditions(given: Json, shown: Json | undefined): Json {
  if (Array.isArray(given) && Array.isArray(shown))
    return given.map((item, i) => withAdditions(item, shown[i]));
  if (!isRecord(given) || !isJsonObject(shown)) return given;
  const kept = Object.entries(given).map(([key, item]) => [key, withAdditions(item, shown[key])]);
  return { ...shown, ...Object.fromEntries(kept) };
}
