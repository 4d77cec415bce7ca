import { tool } from "langchain";
import { expect, test } from "vitest";
import { z } from "zod";
import { keepWholeOutput } from "./tool-output";

const CALL = { type: "tool_call", id: "1", name: "look", args: {} };

function returning(func, options = {}) {
  const look = tool(func, { name: "look", schema: z.object({}), ...options });
  keepWholeOutput(look);
  return look;
}

const cycle = { name: "a" };
cycle.self = cycle;

test.each([
  [[{ type: "video", title: "Clip" }], '[{"type":"video","title":"Clip"}]'],
  [[{ type: "text", text: "Hi", by: "Ann" }], '[{"type":"text","text":"Hi","by":"Ann"}]'],
  [[{ type: "file", url: "/a" }], '[{"type":"file","url":"/a"}]'],
  [[], "[]"],
  [[{ count: 2n ** 64n }], '[{"count":"18446744073709551616"}]'],
  [{ seen: new Set([1]), by: new Map([["a", Number.NaN]]) }, '{"seen":[1],"by":[["a","NaN"]]}'],
  [new Error("No"), '"Error: No"'],
  [cycle, "<ref *1> { name: 'a', self: [Circular *1] }"],
  [null, "null"],
  [undefined, ""],
])("%o reaches the model", async (value, text) => {
  expect((await returning(() => value).invoke(CALL)).content).toBe(text);
});

test("real blocks, artifacts and a caller that is no model get the value itself", async () => {
  const blocks = [
    { type: "text", text: "Here" },
    { type: "image", mimeType: "image/png", data: "AAAA" },
  ];
  expect((await returning(() => blocks).invoke(CALL)).content).toEqual(blocks);
  const rows = [{ type: "video" }];
  expect(await returning(() => rows).invoke({})).toBe(rows);
  const both = returning(() => [rows, rows], { responseFormat: "content_and_artifact" });
  expect(await both.invoke(CALL)).toMatchObject({ content: '[{"type":"video"}]', artifact: rows });
});

test("what a generator returns is kept too", async () => {
  const look = returning(async function* () {
    yield "Working";
    return [{ type: "video" }];
  });
  expect((await look.invoke(CALL)).content).toBe('[{"type":"video"}]');
});
