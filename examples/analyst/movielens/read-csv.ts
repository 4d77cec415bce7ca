import { parse } from "csv-parse/sync";
import { ImportError } from "./import-error";

/** Reads a cell, or throws an error that completes "The value ... ". */
export type CellReader<T> = (text: string) => T;

type Row<Columns> = { [Name in keyof Columns]: Columns[Name] extends CellReader<infer T> ? T : never };

const DELIMITERS = [",", ";", "\t", "|"];
const HEADER_WITHIN_LINES = 30;
/** A sheet of the old .xls format, and one of today's, silently drop the rows past these. */
const SHEET_ROW_LIMITS = [65_536, 1_048_576];

function decode(bytes: Uint8Array): string {
  const [first, second] = bytes;
  if (first === 0xff || second === 0) return new TextDecoder("utf-16le").decode(bytes);
  if (first === 0xfe || first === 0) return new TextDecoder("utf-16be").decode(bytes);
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    // Some versions of Node read Windows-1252 as Latin-1 unless they stream.
    return new TextDecoder("windows-1252").decode(bytes, { stream: true });
  }
}

const plain = (name: string): string => name.toLowerCase().replace(/[^a-z]/g, "");

function findHeader(
  lines: string[],
  names: string[],
): { index: number; delimiter: string; cells: string[] } | undefined {
  for (const [index, line] of lines.slice(0, HEADER_WITHIN_LINES).entries()) {
    for (const delimiter of DELIMITERS) {
      const cells = line.split(delimiter).map(plain);
      if (names.every((name) => cells.includes(plain(name)))) return { index, delimiter, cells };
    }
  }
}

/**
 * Reads the named columns of a CSV file, however a spreadsheet saved it: any usual encoding, delimiter and
 * line ending, with title rows, empty rows and other columns. What cannot be read for certain is refused.
 */
export function readCsv<Columns extends Record<string, CellReader<unknown>>>(
  file: string,
  bytes: Uint8Array,
  columns: Columns,
): (Row<Columns> & { line: number })[] {
  const lines = decode(bytes).split(/\r*\n|\r/);
  const names = Object.keys(columns);
  const header = findHeader(lines, names);
  if (!header)
    throw new ImportError(`${file} has no header row with ${names.join(", ")}. Is it saved as CSV?`);
  const twice = names.find((name) => header.cells.filter((cell) => cell === plain(name)).length > 1);
  if (twice) throw new ImportError(`${file} has two columns named ${twice}: remove one.`);
  const places = Object.entries(columns).map(([name, read]) => ({
    name,
    read,
    at: header.cells.indexOf(plain(name)),
  }));
  const width = header.cells.findLastIndex(Boolean) + 1;

  const rows: (Row<Columns> & { line: number })[] = [];
  function addRow(cells: string[], { lines: line }: { lines: number }): null {
    if (cells.every((cell) => cell.trim() === "")) return null;
    if (cells.slice(width).some((cell) => cell.trim())) {
      throw new ImportError(
        `${file}, line ${line} has more cells than the header: quote text that holds the delimiter.`,
      );
    }
    const values = places.map(({ name, read, at }) => {
      const text = cells[at]?.trim() ?? "";
      try {
        return [name, read(text)];
      } catch (error) {
        const shown = JSON.stringify(text.slice(0, 60));
        throw new ImportError(`${file}, line ${line}: the ${name} ${shown} ${(error as Error).message}.`);
      }
    });
    rows.push({ ...Object.fromEntries(values), line });
    return null;
  }
  try {
    // The lines above the data are blanked, not dropped, so that line numbers stay true.
    const body = lines.map((line, i) => (i > header.index ? line : "")).join("\n");
    const { delimiter } = header;
    parse(body, {
      delimiter,
      relax_column_count: true,
      skip_empty_lines: true,
      relax_quotes: true,
      ltrim: delimiter !== "\t",
      on_record: addRow,
    });
  } catch (error) {
    if (error instanceof ImportError) throw error;
    throw new ImportError(`${file} is not valid CSV: ${(error as Error).message}.`);
  }
  if (SHEET_ROW_LIMITS.includes(rows.at(-1)?.line ?? 0)) {
    throw new ImportError(
      `${file} ends at a spreadsheet's last row, so rows were lost: use the original file.`,
    );
  }
  return rows;
}
