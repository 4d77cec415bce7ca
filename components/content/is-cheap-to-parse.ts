export const MAX_CHARACTERS = 30_000;
const MAX_MARKS = 3000;
const MAX_CELLS = 20_000;
const DEEP_NESTING = /^(?:[ \t]*(?:>|[-+*] |\d+[.)] )){20}|[*_[]{50}/m;

/** The parser recurses on nesting and slows on unmatched marks, so some text would freeze or crash the page. */
export function isCheapToParse(text: string): boolean {
  if (text.length > MAX_CHARACTERS) return false;
  // Every line after a table's head can become a row as wide as the head.
  const lines = text.split("\n");
  if (lines.some((line) => line.split("|").length * lines.length > MAX_CELLS)) return false;
  return (text.match(/[*_[\]]/g)?.length ?? 0) <= MAX_MARKS && !DEEP_NESTING.test(text);
}
