import type { CellReader } from "./read-csv";

const GROUPED = /^\d{1,3}([,.'’\s])\d{3}(\1\d{3})*$/;
const LARGEST = 2 ** 31 - 1;

function digitsOf(cell: string): string {
  const text = cell.replace(/^'|^="(.*)"$/, "$1");
  if (/^[\d.,]+e\+?\d+$/i.test(text)) {
    throw new Error(
      "was rounded by a spreadsheet: format the column as a whole number, or use the original file",
    );
  }
  // These columns hold only whole numbers, so 1.234 can only be 1234.
  const digits = GROUPED.test(text) ? text.replace(/\D/g, "") : text.replace(/[.,]00?$/, "");
  if (!/^\d+$/.test(digits)) throw new Error("is not a whole number");
  return digits;
}

export const id: CellReader<number> = (cell) => {
  const value = Number(digitsOf(cell));
  if (value > LARGEST) throw new Error("is too large");
  return value;
};

export const optionalId: CellReader<number | null> = (cell) => (cell === "" ? null : id(cell));

/** IMDb pads its ids to seven digits, so the zeros that a spreadsheet drops can be put back. */
export const imdbId: CellReader<string> = (cell) => digitsOf(cell).padStart(7, "0");

export const text: CellReader<string> = (cell) => {
  if (cell === "") throw new Error("is empty");
  if (/^#(NAME\?|VALUE!|REF!|N\/A)$/.test(cell))
    throw new Error("is a spreadsheet's error: use the original file");
  return cell.normalize();
};

export const stars: CellReader<number> = (cell) => {
  const value = /^\d?([.,]\d+)?(e[+-]\d+)?$/i.test(cell) ? Number(cell.replace(",", ".")) : Number.NaN;
  if (!(value >= 0.5 && value <= 5)) throw new Error("is not a rating from 0.5 to 5");
  return value;
};

/** Milliseconds since 1970, from MovieLens's seconds or an ISO time in UTC. */
export const time: CellReader<number> = (cell) => {
  const iso = /^(\d{4}-\d\d-\d\d)[ T](\d\d:\d\d:\d\d)Z?$/.exec(cell);
  if (!iso && /[/:-]/.test(cell)) {
    throw new Error(
      "could be read in several ways: give seconds since 1970, or write it like 2000-07-30 18:45:03",
    );
  }
  const value = iso ? Date.parse(`${iso[1]}T${iso[2]}Z`) : Number(digitsOf(cell)) * 1000;
  if (!(value >= Date.UTC(1990, 0) && value < Date.UTC(2100, 0)))
    throw new Error("is not a time in seconds since 1970");
  return value;
};
