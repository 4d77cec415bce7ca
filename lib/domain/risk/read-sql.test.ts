import { expect, test } from "vitest";
import { readSql } from "./read-sql";

const labels = async (sql) => (await readSql(sql)).marks.map(({ label }) => label);
const UNPARSED = "SQL could not be parsed";
const DISPUTED = "Databases disagree on this SQL's quotes or comments";

test("each statement has its verb, and its tables with the changed one first", async () => {
  const { statements } = await readSql(`
    BEGIN;
    WITH late AS (SELECT id FROM shop.orders) SELECT c.name FROM late JOIN customers c ON c.id = late.id; -- why; not
    INSERT INTO archive SELECT * FROM orders WHERE note = 'a; b';
    CREATE VIEW recent AS SELECT * FROM orders;;
    DROP TABLE a, b`);
  expect(statements.map(({ verb, tables }) => [verb, ...tables.toSorted()])).toEqual([
    ["BEGIN"],
    ["SELECT", "customers", "shop.orders"],
    ["INSERT", "archive", "orders"],
    ["CREATE VIEW", "orders", "recent"],
    ["DROP TABLE", "a", "b"],
  ]);
  expect(statements[3].tables[0]).toBe("recent");
});

test.each([
  "SELECT * FROM orders WHERE note = 'delete from orders; drop table x'",
  "SELECT 1 /* ; DELETE FROM orders */ -- ; DROP TABLE x",
  "SELECT `name` FROM `users` LIMIT 1, 2",
  `SELECT "update", data #>> '{a}' FROM t WHERE id = $1 AND at > now() - INTERVAL '1 day' AND b = 'it''s'`,
  "SELECT year(timestamp) AS year, count(*) AS ratings FROM ratings GROUP BY 1 ORDER BY 1;",
  "EXPLAIN SELECT 1",
  "SHOW TABLES",
])("a read has no mark: %s", async (sql) => {
  expect(await labels(sql)).toEqual([]);
});

test.each([
  ["SELECT 1; DELETE FROM orders", "DELETE with no WHERE on orders"],
  ["delete from orders -- where id = 1", "DELETE with no WHERE on orders"],
  ["UPDATE a SET b = (SELECT b FROM c WHERE id = 1)", "UPDATE with no WHERE on a"],
  ["UPDATE a SET note = ' WHERE id = 1'", "UPDATE with no WHERE on a"],
  ["WITH gone AS (UPDATE a SET b = 1 RETURNING *) SELECT * FROM gone", "UPDATE with no WHERE on a"],
  ["DELETE FROM a WHERE 1 = 1", "DELETE whose WHERE may match every row on a"],
  ["DELETE FROM a WHERE id = id", "DELETE whose WHERE may match every row on a"],
  ["UPDATE a SET b = 1 WHERE id = 4 OR 'x' = 'x'", "UPDATE whose WHERE may match every row on a"],
  ["DELETE FROM a WHERE 1 = 1 AND id = 4", "DELETE on a"],
  ['UPDATE a SET b = 1 WHERE "Id" = 4', "UPDATE on a"],
  ["INSERT INTO a VALUES (1, $$it's$$)", "INSERT on a"],
  ["TRUNCATE a", "TRUNCATE a"],
  ["DROP DATABASE shop", "DROP DATABASE shop"],
  ["ALTER TABLE a DROP COLUMN b", "ALTER TABLE with DROP on a"],
  ["ALTER TABLE a ADD COLUMN b int", "ALTER TABLE on a"],
  ["GRANT ALL ON a TO b", "GRANT on a"],
  ["SELECT * INTO copy FROM a", "SELECT … INTO"],
  ["SELECT pg_catalog.pg_terminate_backend(pid) FROM a", "Calls pg_terminate_backend()"],
  ["CALL tidy()", "Runs a procedure that is not checked"],
])("%s is marked", async (sql, label) => {
  expect(await labels(sql)).toEqual([label]);
});

test.each([
  ["SELEC 1", [UNPARSED]],
  ["SELECT * FROM a\nGO\nDROP TABLE a", ["Mentions DROP", UNPARSED]],
  ["SELECT 'unclosed", [UNPARSED]],
  ["SELECT 1 /* unclosed", [UNPARSED]],
  ["DO $$ BEGIN DELETE FROM a; END $$", ["Mentions DELETE", UNPARSED, DISPUTED]],
  ["WITH d AS (DELETE FROM a RETURNING *) SELECT * FROM d", ["Mentions DELETE", UNPARSED]],
  ["EXPLAIN ANALYZE DELETE FROM a", ["Mentions DELETE", UNPARSED]],
])("what cannot be parsed says so: %s", async (sql, expected) => {
  expect(await labels(sql)).toEqual(expected);
});

test.each([
  "SELECT 'a\\''; DELETE FROM t; -- '",
  "SELECT 'a\\'; DELETE FROM t; -- '",
  "SELECT 1 /*! ; DELETE FROM t */",
  "SELECT 1 /* /* */ ' */ ; DELETE FROM t; -- '",
  "SELECT 1 AS [a']; DELETE FROM t; --']",
  "SELECT 1 --1; DELETE FROM t",
  "DELETE FROM t # WHERE id = 1",
])("a DELETE that only some databases would see is marked: %s", async (sql) => {
  expect(await labels(sql)).toEqual(expect.arrayContaining([DISPUTED, "Mentions DELETE"]));
});

test("nested casts around what the parser does not know do not stall it", async () => {
  const casts = (inner) => `SELECT ${"CAST(".repeat(10)}${inner}${" AS int)".repeat(10)} FROM t`;
  expect(await labels(casts("a"))).toEqual([]);
  expect(await labels(`${casts("a b c")}; DROP TABLE t`)).toEqual(["DROP TABLE t", UNPARSED]);
});
