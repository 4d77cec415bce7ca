import { z } from "zod";
import { parseInput } from "./errors";
import { LIMITS } from "./limits";

export type Page<T> = { items: T[]; next: string | null };

const MAX_INT = 2 ** 31 - 1;

export const limitSchema = z.coerce.number().int().min(1).max(LIMITS.pageItems).default(50);

/** A cursor that is a row's position in its list. */
export const positionCursorSchema = z.coerce
  .number("Use the `next` of an earlier page")
  .int()
  .min(0)
  .max(MAX_INT)
  .optional();

export const pagingSchema = z.object({ limit: limitSchema, cursor: positionCursorSchema });

/** A page of a list that is short enough to be read whole. */
export function pageOf<T>(all: T[], paging: unknown): Page<T> {
  const { limit, cursor = 0 } = parseInput(pagingSchema, paging);
  const end = cursor + limit;
  return { items: all.slice(cursor, end), next: end < all.length ? String(end) : null };
}

/** Makes a page from a query that asked for one row more than `limit`. */
export function toPage<T>(rows: T[], limit: number, cursorOf: (row: T) => string | number): Page<T> {
  const items = rows.slice(0, limit);
  const last = items.at(-1);
  return { items, next: rows.length > limit && last ? String(cursorOf(last)) : null };
}

type Part = string | Uint8Array;

/** A file for a person to save, which may be made as it is sent. */
export type Download = { name: string; type: string; parts: AsyncIterable<Part> | Iterable<Part> };
