import { expect, test } from "vitest";
import { barsOf, readTable } from "./table";

const read = (value) => readTable(JSON.stringify(value));

test("a list of objects reads as a table, with gaps where a field is missing", () => {
  expect(read([{ a: 1 }, { constructor: "x", a: 2 }])).toEqual({
    columns: ["a", "constructor"],
    rows: [
      [1, null],
      [2, "x"],
    ],
    truncated: false,
  });
});

test.each([
  '{"columns":["a"],"rows":[[1]],"warning":"stale"}',
  '{"columns":["a"],"rows":[[1,2]]}',
  '[{"id":9007199254740993},{"id":1}]',
  "[1,2]",
  "[{},{}]",
  "[not JSON",
])("%s is not shown as a table, which would lose or invent part of it", (text) => {
  expect(readTable(text)).toBeUndefined();
});

test.each([
  ["genre,movies", '[["Drama",4],["War",0]]', true],
  ["year,ratings", "[[1999,4],[2000,1]]", true],
  ["title,year", '[["A",1999],["B",2000]]', false],
  ["title,movieId", '[["A",1],["B",2]]', false],
  ["genre,change", '[["Drama",4],["War",-1]]', false],
  ["genre,movies", '[["Drama",4],["Drama",1]]', false],
  ["genre,movies", '[["Drama",4]]', false],
])("a bar chart of %s for %s: %s", (columns, rows, fits) => {
  expect(barsOf(read({ columns: columns.split(","), rows: JSON.parse(rows) })) !== undefined).toBe(fits);
});
