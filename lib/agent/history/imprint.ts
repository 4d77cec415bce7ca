/**
 * Every key and value inside an object, in order, as references. Checking an object against its imprint finds any
 * change made in place, and builds nothing. It is done for every message at every step, so it must be quick.
 */
export type Imprint = unknown[];

type Fields = Record<string, unknown>;

const END = Symbol("end");
const MAX_DEPTH = 200;

/** LangChain's bookkeeping on a message is not stored, so there is no need to look inside it. */
const isOpaque = (key: string, depth: number): boolean =>
  depth === 0 && (key === "lc_kwargs" || key === "lc_namespace");

function take(object: object, imprint: Imprint, depth: number): boolean {
  if (depth > MAX_DEPTH) return false;
  if (Array.isArray(object)) {
    for (const item of object) {
      imprint.push(item);
      if (typeof item === "object" && item !== null && !take(item, imprint, depth + 1)) return false;
    }
  } else {
    const isMessage = depth === 0 && "lc_kwargs" in object;
    if (!isMessage && Object.getPrototypeOf(object) !== Object.prototype) return false;
    for (const key in object) {
      const value = (object as Fields)[key];
      imprint.push(key, value);
      if (typeof value !== "object" || value === null || isOpaque(key, depth)) continue;
      if (!take(value, imprint, depth + 1)) return false;
    }
  }
  imprint.push(END);
  return true;
}

/** Null if the object holds something, such as a Map, whose changes its keys would not show. */
export function takeImprint(object: object): Imprint | null {
  const imprint: Imprint = [];
  return take(object, imprint, 0) ? imprint : null;
}

/** Gives the position after the object's part of the imprint, or -1 at the first difference. */
function follow(object: object, imprint: Imprint, start: number, depth: number): number {
  let at = start;
  if (Array.isArray(object)) {
    for (const item of object) {
      if (imprint[at++] !== item) return -1;
      if (typeof item === "object" && item !== null) at = follow(item, imprint, at, depth + 1);
      if (at < 0) return -1;
    }
  } else {
    for (const key in object) {
      const value = (object as Fields)[key];
      if (imprint[at++] !== key || imprint[at++] !== value) return -1;
      if (typeof value !== "object" || value === null || isOpaque(key, depth)) continue;
      at = follow(value, imprint, at, depth + 1);
      if (at < 0) return -1;
    }
  }
  return imprint[at] === END ? at + 1 : -1;
}

export function fitsImprint(object: object, imprint: Imprint | null): boolean {
  return imprint !== null && follow(object, imprint, 0, 0) === imprint.length;
}
