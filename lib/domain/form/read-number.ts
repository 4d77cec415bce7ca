export type NumberReading =
  | { kind: "number"; value: number }
  | { kind: "ambiguous"; choices: [number, number] }
  | { kind: "invalid"; problem: string };

const PLAIN = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;
/** Thousands to some readers, three decimals to others. */
const AMBIGUOUS = /^[+-]?[1-9]\d{0,2}[.,]\d{3}$/;
const DECIMAL_COMMA = /^[+-]?\d*,\d+$/;
/** Groups of three, or of two and a last of three as in India. The decimal mark must be another character. */
const GROUPED = /^([+-]?[1-9]\d{0,2}([,. '’])(?:(?:\d{3}\2)*|(?:\d{2}\2)+)\d{3})(?:(?!\2)[.,](\d+))?$/;

const significantDigits = (text: string): string =>
  text
    .replace(/e.*/i, "")
    .replace(/\D/g, "")
    .replace(/^0+|0+$/g, "");

/** Whether a JavaScript number holds every digit of this plain decimal. */
export function isExact(decimal: string): boolean {
  const value = Number(decimal);
  return Number.isFinite(value) && significantDigits(String(value)) === significantDigits(decimal);
}

/** The same, but it allows for a program that prints a number with more digits than it needs, as `%.17g` does. */
export function losesDigits(decimal: string): boolean {
  const digits = significantDigits(decimal);
  if (isExact(decimal)) return false;
  return digits.length > 100 || significantDigits(Number(decimal).toPrecision(digits.length)) !== digits;
}

function toPlain(text: string): string | undefined {
  if (PLAIN.test(text)) return text;
  if (DECIMAL_COMMA.test(text)) return text.replace(",", ".");
  const [, whole, , fraction = "0"] = GROUPED.exec(text) ?? [];
  return whole && `${whole.replace(/[^\d-]/g, "")}.${fraction}`;
}

/** Reads a number as people write it, in any of the common conventions. It never guesses between two. */
export function readNumber(input: string): NumberReading {
  const text = input.trim().replace(/\s/g, " ").replace(/^−/, "-");
  if (text.length > 400) return { kind: "invalid", problem: "This number is too long." };
  if (AMBIGUOUS.test(text)) {
    return { kind: "ambiguous", choices: [Number(text.replace(/[.,]/, "")), Number(text.replace(",", "."))] };
  }
  const plain = toPlain(text);
  if (!plain) return { kind: "invalid", problem: "Enter a number, such as 1250.50, with no unit." };
  if (!isExact(plain)) return { kind: "invalid", problem: "This has more digits than a number can keep." };
  return { kind: "number", value: Number(plain) };
}
