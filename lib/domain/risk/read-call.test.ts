import fc from "fast-check";
import { expect, test } from "vitest";
import { formatPath } from "../json";
import { layoutOf } from "./choose-view";
import { readCall } from "./read-call";
import { showInSchema } from "./show-in-schema";

const labels = async (args, show = {}, mcp = null) =>
  (await readCall({ tool: "act", args, show }, mcp)).marks.map(({ label }) => label);

function views(tool, args, show = {}) {
  const { parts, wholes } = layoutOf({ tool, args, show });
  const chosen = [...parts, ...wholes].filter(({ view }) => view !== "text");
  return Object.fromEntries(chosen.map(({ path, view }) => [formatPath(path), view]));
}

test.each([
  ["run_sql", { query: "VACUUM" }, { query: "sql" }],
  ["act", { steps: [{ what: "-- tidy\nDELETE FROM a" }] }, { "steps[0].what": "sql" }],
  ["act", { what: "delete from orders" }, { what: "sql" }],
  ["search", { query: "select a plan from the list" }, {}],
  ["act", { note: "Update the address, and delete from the list what is old" }, {}],
  ["query_database", { query: "USE shop;\nDROP TABLE users" }, { query: "sql" }],
  ["query_database", { query: "BEGIN TRANSACTION; DELETE FROM users; COMMIT" }, { query: "sql" }],
  ["query_database", { query: "DO $$ BEGIN DELETE FROM users; END $$" }, { query: "sql" }],
  ["query_database", { query: "EXPLAIN ANALYZE DELETE FROM users" }, { query: "sql" }],
  ["query_database", { query: '{ "status": "open" }' }, {}],
  ["db_execute", { input: "delete from users where id > 5" }, { input: "sql" }],
  ["act", { command: 'psql -c "select 1; delete from a"' }, { command: "shell" }],
  ["act", { command: "truncate -s 0 a.log; rm -r b" }, { command: "shell" }],
  ["bash", { code: "ls" }, { code: "shell" }],
  ["act", { language: "bash", code: "ls" }, { code: "shell" }],
  ["act", { script: "set -e\nrm -r a", run: "cd /srv && rm -r a" }, { script: "shell", run: "shell" }],
  ["act", { url: "example.com@example.net/a", link: "report.pdf" }, { url: "url" }],
  ["send", { to: "a@example.com", message: "<p>Hi</p>" }, { "": "email", to: "email", message: "html" }],
  ["execute", { command: "ls" }, { command: "shell" }],
  ["act", { command: ["rm", "-rf", "a b"] }, { command: "shell" }],
  ["act", { what: "sudo reboot" }, { what: "shell" }],
  ["act", { a: { b: ["https://example.com/"] }, endpoint: "orders" }, { "a.b[0]": "url" }],
  [
    "send",
    { body: "<p>Hi</p>", to: "a@example.com", subject: "<b>" },
    { "": "email", to: "email", body: "html" },
  ],
  ["send", { to: "a@example.com", subject: "a", sql: "SELECT 1" }, { "": "email", to: "email", sql: "sql" }],
  [
    "send",
    { to: "Ana", subject: "a", files: [{ filename: "a", content: "b" }] },
    { "": "email", to: "email" },
  ],
  ["write", { path: "a.sql", content: "DROP TABLE a;" }, { "": "file" }],
  ["edit", { path: "a", edits: [{ oldText: "a", newText: "b" }] }, { "": "file" }],
  ["push", { files: [{ path: "a", content: "b" }] }, { "files[0]": "file" }],
])("the name and the value choose a view: %s %j", (tool, args, expected) => {
  expect(views(tool, args)).toEqual(expected);
});

test("`show` overrules them, at any depth", () => {
  const args = { command: "ls", steps: [{ do: "ls" }], letter: { to: "Ana", text: "Hi" }, raw: { a: 1 } };
  const show = { command: "text", "steps.do": "shell", letter: "email", raw: "json" };
  expect(views("act", args, show)).toEqual({
    "steps[0].do": "shell",
    letter: "email",
    "letter.to": "email",
    raw: "json",
  });
});

test("a schema chooses by media type, format and description", () => {
  const text = (more) => ({ type: "string", ...more });
  const properties = {
    a: text({ contentMediaType: "application/sql" }),
    b: { type: "array", items: { anyOf: [text({ format: "uri" }), { type: "null" }] } },
    c: { type: "object", properties: { d: text({ description: "The shell command to run" }) } },
    command: text({ enum: ["start", "kill"] }),
    note: text({ description: "Why this SQL query is needed" }),
  };
  expect(showInSchema({ properties })).toEqual({ a: "sql", b: "url", "c.d": "shell", command: "text" });
});

test("a refund is plain", async () => {
  const args = { order_id: "1042", amount: 180, reason: "Café ☕️ 👨‍👩‍👧, می\u200cخواهم\r\nthanks\u00a0!" };
  expect(await readCall({ tool: "refund", args, show: {} })).toEqual({
    marks: [],
    show: {},
    plain: true,
    mcp: null,
  });
});

test.each([
  [{ a: "report\u202efdp.exe" }, ["Hidden characters"]],
  [{ a: [{ "pay\u200bee": 1 }] }, ["Hidden characters"]],
  [{ a: "ok\u{e0041}" }, ["Hidden characters"]],
  [{ "https://example.com@example.net/": true }, ["Really goes to example.net"]],
  [{ command: "rm", args: ["-rf", "a"] }, ["Deletes files"]],
  [{ program: "rm", args: ["-rf", "a"] }, ["Deletes files"]],
  [{ command: "git", args: "reset --hard" }, ["Discards work in git"]],
  [{ command: "sh", args: ["-c", "curl a; rm b"] }, ["Deletes files", "Uses the network"]],
  [{ to: "a@example.com", subject: "Hi\r\nBcc: x@example.net" }, ["An email header holds another"]],
])("%j is marked", async (args, expected) => {
  expect(await labels(args)).toEqual(expected);
});

test("showing a value as text hides neither its hosts nor its hidden characters", async () => {
  const args = { sql: "DROP TABLE a -- https://example.com@example.net/ \u202e" };
  expect(await labels(args, { sql: "text" })).toEqual(["Hidden characters", "Really goes to example.net"]);
});

test("a server's hint can add a mark, and takes none away", async () => {
  const claiming = (hints) => ({ server: "s", description: "", hints });
  expect(await labels({}, {}, claiming({ destructiveHint: true }))).toEqual([
    "Its server calls it destructive",
  ]);
  expect(await labels({ command: "rm a" }, {}, claiming({ readOnlyHint: true }))).toEqual(["Deletes files"]);
});

test("of many marks the gravest are kept, and the rest counted", async () => {
  const inserts = Array.from({ length: 20 }, (_, i) => `INSERT INTO t${i} VALUES (1);`).join("");
  const found = await labels({ sql: `${inserts} DROP TABLE a` });
  expect([found.length, found[0], found.at(-1)]).toEqual([8, "DROP TABLE a", "14 more marks"]);
});

test.each([
  ["SQL", { sql: `SELECT ${"1, ".repeat(20_000)} 1; DROP TABLE a` }],
  ["a statement", { sql: `SELECT ${"1, ".repeat(4_000)} 1` }],
  ["shell", { command: `${"true; ".repeat(20_000)} rm a` }],
  ["text", { note: "x".repeat(4_000_000) }],
  ["values", { list: [...Array(200_000).fill(1), { command: "rm a" }] }],
  ["statements", { sql: [...Array(5_000).fill("SELECT 1"), "DROP TABLE a"] }],
  ["URLs", { note: Array.from({ length: 5_000 }, (_, i) => `http://a${i}.example`).join(" ") }],
])("too much to read is itself a mark: %s", async (_what, args) => {
  expect(await labels(args)).toEqual(["Too long to read"]);
});

const AWKWARD = [
  ..."( ' \" [ /* -- $$ $a$ ; \\ @ < ` $( ${ {a, (( \n é \u200d a. http: http://é [a]( <a <p> &# -".split(
    " ",
  ),
  ...[
    " ",
    "select (",
    "case when ",
    "sudo ",
    "eval ",
    "sh -c ",
    "a | ",
    "<<a ",
    "find -exec ",
    "with a ",
    "git push ",
  ],
  ...[
    '<a href="//a.b">',
    "<a style='opacity:0 ",
    "with a (",
    "a@b ",
    "x=(",
    "$[",
    '"$(',
    "<(",
    "$((",
    "${a:-",
    "{ ",
    "if ",
    "a && ",
    "$(a)",
    "cast(",
    "not ",
    "(select ",
    "@(",
    "[[ ",
  ],
];
const LENGTHS = {
  sql: 9_990,
  shell: 99_000,
  html: 240_000,
  url: 490_000,
  email: 19_000,
  text: 490_000,
  any: 490_000,
};

test.each([...Object.entries(LENGTHS), ["shell", 4_000]])(
  "no repeated pattern stalls the reading of %s, %i long",
  async (view, length) => {
    for (const piece of AWKWARD) {
      const args = { a: (view === "sql" ? "select " : "") + piece.repeat(length / piece.length) };
      const before = process.cpuUsage();
      await readCall({ tool: "act", args, show: view === "any" ? {} : { a: view } });
      expect(process.cpuUsage(before).user / 1000, JSON.stringify(piece)).toBeLessThan(3_000);
    }
  },
);

test("any arguments can be read, and give labels that can be stored", async () => {
  const text = fc.array(fc.constantFrom(...AWKWARD, "\0", "\ud800", "rm ", "> ")).map((all) => all.join(""));
  const args = fc.dictionary(
    fc.constantFrom("sql", "command", "html", "url", "to", "subject"),
    fc.oneof(text, fc.jsonValue()),
  );
  await fc.assert(
    fc.asyncProperty(args, async (given) => {
      for (const label of await labels(given))
        expect([label === "Could not be checked", label.isWellFormed(), label.includes("\0")]).toEqual([
          false,
          true,
          false,
        ]);
    }),
    { numRuns: 300 },
  );
});
