import { isJsonObject, type Json } from "./json";

export type JsonPath = (string | number)[];

export function childAt(value: Json | undefined, key: string | number): Json | undefined {
  if (Array.isArray(value)) return typeof key === "number" ? value[key] : undefined;
  return isJsonObject(value) && Object.hasOwn(value, key) ? value[key] : undefined;
}

/** A copy with one value replaced, or with `undefined` removed. Everything else keeps its identity and order. */
export function setAt(root: Json | undefined, path: JsonPath, value: Json | undefined): Json | undefined {
  const [key, ...rest] = path;
  if (key === undefined) return value;
  const child = setAt(childAt(root, key), rest, value);
  if (typeof key === "number") {
    const items = Array.isArray(root) ? root : [];
    return child === undefined ? items.toSpliced(key, 1) : items.toSpliced(key, 1, child);
  }
  const { [key]: _removed, ...others } = isJsonObject(root) ? root : {};
  return child === undefined ? others : { ...(isJsonObject(root) ? root : {}), [key]: child };
}

export function startsWithPath(path: JsonPath, prefix: JsonPath): boolean {
  return prefix.every((key, i) => path[i] === key);
}

export function samePath(a: JsonPath, b: JsonPath): boolean {
  return a.length === b.length && startsWithPath(a, b);
}

/** As in code: `items[0].price`. */
export function formatPath(path: JsonPath): string {
  return path.map((key, i) => (typeof key === "number" ? `[${key}]` : i ? `.${key}` : key)).join("");
}

/** Stops counting at `limit`, so it is quick on any input. */
export function hasMoreValuesThan(root: Json | undefined, limit: number): boolean {
  const queue = [root];
  for (const value of queue) {
    if (typeof value !== "object" || value === null) continue;
    for (const child of Object.values(value)) if (queue.push(child) > limit) return true;
  }
  return false;
}
