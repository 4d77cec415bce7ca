import { expect, test } from "vitest";
import { z } from "zod";
import { blankValue, propertiesOf, shapeOf } from "./field-shape";
import { hasProblems, keepLineBreaks, setValue, startForm, typeJson, typeNumber } from "./form-state";

test("an edit leaves every other value, and the order of keys, as it was", () => {
  const text = '{"b":"007","__proto__":{"x":1},"a":{"n":1,"list":[null,1e+21]},"c":false}';
  const form = typeNumber(startForm(JSON.parse(text)), ["a", "n"], "90,5", false);
  expect(JSON.stringify(form.value)).toBe(text.replace('"n":1', '"n":90.5'));
});

test("text that is not a number blocks the form until it is fixed, and moves with its item", () => {
  let form = typeNumber(startForm({ list: [1, 2, 3] }), ["list", 2], "3.5", true);
  form = setValue(form, ["list", 0], undefined);
  expect(form).toMatchObject({ value: { list: [2, 3] }, typed: [{ path: ["list", 1], text: "3.5" }] });
  expect(hasProblems(form)).toBe(true);
  expect(hasProblems(setValue(form, ["list", 1], undefined))).toBe(false);
});

test.each([
  ["{", "not valid JSON"],
  ["[]", "must be an object"],
  ['{"id": 12345678901234567890}', "more digits"],
  ['{"a": 1, "b": {"a": 1}, "\\u0061": 2}', "appears twice"],
])("the raw JSON %s is refused", (text, problem) => {
  const form = typeJson(startForm({ a: 0 }), [], text);
  expect(form).toMatchObject({ value: { a: 0 }, typed: [{ problem: expect.stringContaining(problem) }] });
});

test("digits and braces inside strings are only text", () => {
  const value = { a: '} 12345678901234567890 "a":', b: [{ a: 1 }, { a: 1.5 }] };
  expect(typeJson(startForm({}), [], JSON.stringify(value)).value).toEqual(value);
});

test("text that used CRLF keeps it through a text area", () => {
  expect(keepLineBreaks("a\r\nb", "a\nb\nc")).toBe("a\r\nb\r\nc");
  expect(keepLineBreaks("a\nb", "a\nb\nc")).toBe("a\nb\nc");
});

test("a schema gives each field its control, through references and null", () => {
  const node = z.object({
    name: z.string(),
    get children() {
      return z.array(node);
    },
  });
  const schema = z.object({
    count: z.number().int().nullable(),
    level: z.union([z.literal(1), z.literal(2)]),
    either: z.union([z.string(), z.number()]),
    tree: node,
  });
  const shape = shapeOf(z.toJSONSchema(schema), {});
  expect(propertiesOf(shape, {}).map(({ shape }) => [shape.kind, shape.nullable])).toEqual([
    ["integer", true],
    ["enum", false],
    ["json", false],
    ["object", false],
  ]);
  expect(blankValue(shape)).toEqual({ count: 0, level: 1, either: null, tree: { name: "", children: [] } });
});
