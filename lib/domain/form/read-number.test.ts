import { expect, test } from "vitest";
import { readNumber } from "./read-number";

test.each([
  ["90", 90],
  [" 90.5 ", 90.5],
  ["90,5", 90.5],
  ["0,125", 0.125],
  ["1,250.50", 1250.5],
  ["1.250,50", 1250.5],
  ["1 250,50", 1250.5],
  ["1\u202f250", 1250],
  ["1'250.50", 1250.5],
  ["1,250,000", 1250000],
  ["1.250.000", 1250000],
  ["1,25,000.75", 125000.75],
  ["1250.125", 1250.125],
  ["−1,250.5", -1250.5],
  ["1e3", 1000],
  ["0", 0],
])("%j is read as %d", (text, value) => {
  expect(readNumber(text)).toEqual({ kind: "number", value });
});

test.each(["1,250", "1.250"])("%j is questioned, not guessed", (text) => {
  expect(readNumber(text)).toEqual({ kind: "ambiguous", choices: [1250, 1.25] });
});

test.each([
  "",
  "$90",
  "90 USD",
  "1,2,3",
  "12,34.5",
  "1.250.5",
  "1 2",
  "0x10",
  "Infinity",
  "1e999",
  "1e-999",
  "9007199254740993",
])("%j is refused", (text) => {
  expect(readNumber(text).kind).toBe("invalid");
});
