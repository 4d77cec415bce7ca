import { type Json, toJsonText } from "./json";
import { storable } from "./text";

/** Also after a semicolon, tab or line break, where a spreadsheet set to another separator starts a cell. */
const FORMULA_START = /(^|[;\t\r\n])(?=[ "\u00a0\u200b\u3000\ufeff]{0,64}[=+\-@＝＋－＠])/g;

function cell(value: Json | undefined): string {
  if (value === undefined || value === null) return "";
  if (typeof value === "number") return String(value);
  const text = storable(typeof value === "string" ? value.trimStart() : toJsonText(value));
  return `"${text.replace(FORMULA_START, "$1'").replaceAll('"', '""')}"`;
}

/** One RFC 4180 record. Text that a spreadsheet would run as a formula gets a leading apostrophe. */
export function csvLine(values: (Json | undefined)[]): string {
  return `${values.map(cell).join(",")}\r\n`;
}
