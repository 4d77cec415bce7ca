import fc from "fast-check";
import { expect, test } from "vitest";
import { jsonEqual } from "../json";
import { diffJson } from "./diff-json";
import { diffText, foldUnchanged } from "./diff-text";
import { fileAfter } from "./file-after";

const side = (lines, without) =>
  lines
    .filter(({ kind }) => kind !== without)
    .map(({ spans }) => spans.map(({ text }) => text).join(""))
    .join("\n");
const marked = (lines) =>
  lines.flatMap(({ spans }) => spans.filter((span) => span.changed).map((span) => span.text));

test("a text diff holds both texts whole", () => {
  const text = fc
    .array(fc.constantFrom("a", "bc", " ", "\n", "\r\n", "😀", "\ud800", "\u202e"))
    .map((parts) => parts.join(""));
  fc.assert(
    fc.property(text, text, (before, after) => {
      const lines = diffText(before, after);
      expect([side(lines, "added"), side(lines, "removed")]).toEqual([before, after]);
    }),
    { seed: 1, numRuns: 500 },
  );
});

test("texts too different to align are still shown whole", () => {
  const [before, after] = ["a", "b"].map((word) =>
    Array.from({ length: 20_000 }, (_, i) => `${word}${i} x`).join("\n"),
  );
  const lines = diffText(before, after);
  expect(side(lines, "added") === before && side(lines, "removed") === after).toBe(true);
});

test("only the words that changed are marked, and distant lines fold", () => {
  const filler = "same\n".repeat(20);
  const lines = diffText(`${filler}Refund within 30 days`, `${filler}Refund within 14 days`);
  expect(marked(lines)).toEqual(["30", "14"]);
  expect(foldUnchanged(lines).map((block) => [block.folded, block.lines.length])).toEqual([
    [true, 17],
    [false, 5],
  ]);
});

test("a structural diff names the smallest values that differ", () => {
  const before = { to: ["a", "b", "c"], items: [{ sku: "x", n: 1 }], amount: 90, gone: null };
  const after = { to: ["b", "c"], items: [{ n: 2, sku: "x" }], amount: "90", added: false };
  expect(diffJson(before, after)).toEqual([
    { path: ["to", 0], before: "a" },
    { path: ["items", 0, "n"], before: 1, after: 2 },
    { path: ["amount"], before: 90, after: "90" },
    { path: ["gone"], before: null },
    { path: ["added"], after: false },
  ]);
});

test("a structural diff is empty only for equal values", () => {
  const value = fc.letrec((tie) => ({
    json: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom(0, "0", null),
      fc.array(tie("json"), { maxLength: 3 }),
      fc.dictionary(fc.constantFrom("a", "b"), tie("json")),
    ),
  })).json;
  fc.assert(
    fc.property(value, value, (a, b) => (diffJson(a, b).length === 0) === jsonEqual(a, b)),
    { seed: 1, numRuns: 2000 },
  );
});

test("a file edit is foreseen as the tool would make it", () => {
  const args = { old_string: "x", new_string: "$&" };
  expect(fileAfter("edit", "a x", args)).toEqual({ content: "a $&" });
  expect(fileAfter("edit", "x x", args).problem).toContain("2 times");
  expect(fileAfter("edit", "x x", { ...args, replace_all: true })).toEqual({ content: "$& $&" });
  expect(fileAfter("edit", "y", args).problem).toContain("not in the file");
});
