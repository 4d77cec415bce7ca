import { expect, test } from "vitest";
import { z } from "zod";
import { unknownKeys } from "@/lib/domain/form/field-shape";
import { contractOf } from "./tool-contract";

const problems = async (schema, args) =>
  (await contractOf({ schema }).check(args)).fields.map(({ message }) => message);

test.each([
  [z.number().max(5000), 9000, "Must be 5000 or less"],
  [z.number().positive(), 0, "Must be more than 0"],
  [z.number(), "7", "Must be a number"],
  [z.number().int(), 1.5, "Must be a whole number"],
  [z.string().min(1), "", "Must not be empty"],
  [z.string().max(3), "four", "Must have at most 3 characters"],
  [z.array(z.string()).min(1), [], "Must have at least 1 item"],
  [z.enum(["low", "high"]), "mid", "Must be “low” or “high”"],
  [z.string(), undefined, "Required"],
])("Zod and JSON Schema say the same in plain words: case %#", async (field, value, message) => {
  const schema = z.object({ value: field });
  expect(await problems(schema, { value })).toEqual([message]);
  expect(await problems(z.toJSONSchema(schema), { value })).toEqual([message]);
});

test("a limit behind a reference is named, and an author's own message is kept", async () => {
  const schema = { type: "object", properties: { n: { $ref: "#/$defs/n" } }, $defs: { n: { minimum: 2 } } };
  expect(await problems(schema, { n: 1 })).toEqual(["Must be 2 or more"]);
  expect(await problems(z.object({ n: z.number().max(1, "One at most") }), { n: 2 })).toEqual([
    "One at most",
  ]);
});

test("a key that the schema would drop is found at any depth, and an open object takes any", () => {
  const line = z.object({ sku: z.string() });
  const shape = { lines: z.array(line), gift: line.nullable(), tags: z.record(z.string(), z.string()) };
  const edited = {
    lines: [{ sku: "a", qty: 2 }],
    gift: { sku: "b", to: "c" },
    tags: { any: "d" },
    note: "e",
  };
  const found = unknownKeys(z.toJSONSchema(z.object(shape)), edited, {});
  expect(found.map(({ path }) => path.join("."))).toEqual(["lines.0.qty", "gift.to", "note"]);
});
