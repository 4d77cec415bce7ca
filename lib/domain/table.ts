import { readJson } from "./form/read-json";
import { isJsonObject, type Json, nestsDeeperThan } from "./json";

export type Table = { columns: string[]; rows: Json[][]; truncated: boolean };

export type Bars = { measure: string; bars: { label: string; value: number }[] };

const MOST_CHARACTERS = 200_000;
const MOST_COLUMNS = 30;
const MOST_BARS = 40;

const isText = (value: Json): value is string => typeof value === "string";

function toTable(value: Json): Table | undefined {
  if (isJsonObject(value)) {
    const { columns, rows, truncated, ...others } = value;
    if (!Array.isArray(columns) || !columns.every(isText) || !Array.isArray(rows)) return;
    const isRow = (row: Json): row is Json[] => Array.isArray(row) && row.length === columns.length;
    // A table that left out other fields would hide part of the result.
    if (Object.keys(others).length > 0 || !rows.every(isRow)) return;
    return { columns, rows, truncated: truncated === true };
  }
  if (!Array.isArray(value) || value.length < 2 || !value.every(isJsonObject)) return;
  const columns = [...new Set(value.flatMap(Object.keys))];
  if (columns.length > MOST_COLUMNS) return;
  const rows = value.map((item) =>
    columns.map((name) => (Object.hasOwn(item, name) ? (item[name] ?? null) : null)),
  );
  return { columns, rows, truncated: false };
}

/** A tool's result as a table, if it is JSON `{ columns, rows, truncated? }` or a list of flat objects. */
export function readTable(text: string): Table | undefined {
  if (text.length > MOST_CHARACTERS || !/^\s*[[{]/.test(text)) return;
  const reading = readJson(text);
  if (!("value" in reading) || nestsDeeperThan(reading.value, 4)) return;
  const table = toTable(reading.value);
  return table && table.columns.length > 0 && table.columns.length <= MOST_COLUMNS ? table : undefined;
}

/** Numbers in such a column name things, so they are neither grouped nor charted. */
export function isLabelColumn(name: string): boolean {
  return /(^|[_ ])(id|year)$/i.test(name) || /[a-z](Id|ID|Year)$/.test(name);
}

/** A bar chart fits a few rows that each have a label of their own and one amount that is not negative. */
export function barsOf({ columns, rows }: Table): Bars | undefined {
  const [, measure] = columns;
  if (!measure || columns.length > 2 || isLabelColumn(measure) || rows.length > MOST_BARS) return;
  const bars = rows.flatMap(([label, value]) =>
    typeof label !== "object" && typeof value === "number" && value >= 0
      ? [{ label: String(label), value }]
      : [],
  );
  const labels = new Set(bars.map(({ label }) => label));
  if (rows.length < 2 || labels.size < rows.length || bars.every(({ value }) => value === 0)) return;
  return { measure, bars };
}
