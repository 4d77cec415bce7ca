import { isRecord } from "../json";
import { inOrder, type Mark, TOO_LONG } from "./mark";
import { type Piece, splitSql } from "./split-sql";

/** `verb` is null if it could not be parsed. `tables` begins with those that it changes. */
export type SqlStatement = { text: string; verb: string | null; tables: string[]; marks: Mark[] };

export type SqlReading = { statements: SqlStatement[]; marks: Mark[] };

type Node = Record<string, unknown>;

/** Tried in turn. Each is loaded only when those before it have failed. */
const DIALECTS = {
  postgresql: () => import("node-sql-parser/build/postgresql.js"),
  mysql: () => import("node-sql-parser/build/mysql.js"),
  sqlite: () => import("node-sql-parser/build/sqlite.js"),
};

/** Without its strings and comments. A chain of operators takes quadratic time. */
const MAX_STATEMENT = 10_000;

const UNPARSED: Mark = { kind: "unread", label: "SQL could not be parsed" };
const DISPUTED: Mark = { kind: "unread", label: "Databases disagree on this SQL's quotes or comments" };

const HARMLESS = /^(select|show|desc|describe|explain|use|transaction)$/;
/** Built-in functions that change something, or reach outside the database, even from a SELECT. */
const ACTING =
  /^(pg_(terminate|cancel)_backend|pg_(read|ls|drop|reload|promote|file|sleep)\w*|lo_\w+|dblink\w*|set_config|setval|nextval|query_to_xml\w*|load_(file|extension)|sys_(exec|eval)|(write|read)file|sleep|benchmark)$/i;

/** For all dialects together. An ordinary statement takes about 50 in each. */
const READS_PER_CHARACTER = 400;

/**
 * The parser backtracks, so that a few nested `CAST`s around something it does not know take it hours. It has no
 * limit of its own, so it gets a stand-in for the text, which throws once it has been read too often.
 */
function metered(code: string): string {
  let left = code.length * READS_PER_CHARACTER;
  function spend<T>(read: T): T {
    if (--left < 0) throw new Error("The statement was read too often.");
    return read;
  }
  const text = {
    length: code.length,
    charAt: (at: number) => spend(code.charAt(at)),
    charCodeAt: (at: number) => spend(code.charCodeAt(at)),
    substr: (at: number, length: number) => spend(code.slice(at, at + length)),
    substring: (start: number, end: number) => code.substring(start, end),
  };
  return text as unknown as string;
}

async function parse(code: string): Promise<Node | undefined> {
  const text = metered(code);
  for (const [database, load] of Object.entries(DIALECTS)) {
    const { Parser } = (await load()).default;
    try {
      const [statement, ...others] = [new Parser().astify(text, { database, trimQuery: false })].flat();
      // Batches that are joined by GO come back as one node with no type.
      if (isRecord(statement) && statement.type && others.length === 0) return statement;
    } catch {
      // Another dialect may know it.
    }
  }
}

function nodesIn(root: unknown): Node[] {
  const seen = new Set([root]);
  for (const one of seen)
    if (typeof one === "object" && one) for (const child of Object.values(one)) seen.add(child);
  return [...seen].filter(isRecord);
}

function tablesIn(root: unknown): string[] {
  const named = nodesIn(root).filter(
    ({ table, view, column }) => typeof (table ?? view) === "string" && !column,
  );
  return [
    ...new Set(
      named.map(({ db, schema, table, view }) => [db, schema, table ?? view].filter(Boolean).join(".")),
    ),
  ];
}

/** What a statement changes. */
function targetsOf({ table, name, view, on }: Node): string[] {
  if (typeof name === "string") return [name];
  const granted = nodesIn(on).flatMap((node) => (typeof node.name === "string" ? node.name : []));
  const tables = tablesIn([table, name, view]);
  return tables.length > 0 ? tables : granted;
}

/** Whether a condition might hold for every row alike, as `1 = 1`, `id = id` and `a = 1 OR true` do. */
function ignoresRows(condition: unknown): boolean {
  if (!isRecord(condition)) return true;
  const { operator, left, right } = condition;
  const sign = String(operator).toUpperCase();
  if (sign === "OR") return ignoresRows(left) || ignoresRows(right);
  if (sign === "AND") return ignoresRows(left) && ignoresRows(right);
  if (/^[<>]?=$/.test(sign) && JSON.stringify(left) === JSON.stringify(right)) return true;
  return !nodesIn(condition).some(({ type }) => type === "column_ref" || type === "double_quote_string");
}

function verbOf({ type, keyword, expr }: Node): string {
  if (type === "transaction") return String(nodesIn(expr).find(({ value }) => value)?.value).toUpperCase();
  return (/^(create|drop|alter)$/.test(String(type)) ? `${type} ${keyword ?? ""}` : String(type))
    .trim()
    .toUpperCase();
}

function marksOfStatement(node: Node): Mark[] {
  const type = String(node.type).toLowerCase();
  if (HARMLESS.test(type)) return [];
  const [verb, targets] = [verbOf(node), targetsOf(node).join(", ")];
  const on = targets && ` on ${targets}`;
  if ((type === "update" || type === "delete") && ignoresRows(node.where)) {
    const lack = node.where ? "whose WHERE may match every row" : "with no WHERE";
    return [{ kind: "destroys", label: `${verb} ${lack}${on}` }];
  }
  if (type === "delete") return [{ kind: "destroys", label: `DELETE${on}` }];
  if (type === "drop" || type === "truncate")
    return [{ kind: "destroys", label: `${verb} ${targets}`.trim() }];
  if (type === "alter" && nodesIn(node).some(({ action }) => /^(drop|truncate)$/i.test(String(action))))
    return [{ kind: "destroys", label: `${verb} with DROP${on}` }];
  if (/^(call|exec|execute|proc)$/.test(type))
    return [{ kind: "unread", label: "Runs a procedure that is not checked" }];
  return [{ kind: /^(grant|revoke)$/.test(type) ? "privilege" : "writes", label: `${verb}${on}` }];
}

/** A write may be inside a `WITH`, or be the `INTO` or a function of a `SELECT`. */
function marksWithin(node: Node): Mark[] {
  const { type, expr, name, table } = node;
  if (/^(insert|replace|update|delete)$/.test(String(type)) && table) return marksOfStatement(node);
  if (type === "into" && expr) return [{ kind: "writes", label: "SELECT … INTO" }];
  const called = type === "function" ? [name, ...nodesIn(name).map(({ value }) => value)] : [];
  const acting = called.filter((word) => typeof word === "string" && ACTING.test(word));
  return acting.map((word) => ({ kind: "writes", label: `Calls ${word}()` }));
}

/** For what could not be parsed, the words alone. */
function mentions(sql: string): Mark[] {
  return (sql.match(/\b(delete|drop|truncate|update|alter|merge|insert|grant)\b/gi) ?? []).map((word) => ({
    kind: /^(delete|drop|truncate)$/i.test(word) ? "destroys" : "writes",
    label: `Mentions ${word.toUpperCase()}`,
  }));
}

async function readStatement({ text, code }: Piece): Promise<SqlStatement> {
  const isTooLong = code.length > MAX_STATEMENT;
  const root = isTooLong ? undefined : await parse(code);
  // These run what is inside their strings.
  const inStrings = /^(do|exec|execute|prepare|create)\b/i.test(code);
  if (!root)
    return {
      text,
      verb: null,
      tables: [],
      marks: inOrder([isTooLong ? TOO_LONG : UNPARSED, ...mentions(inStrings ? text : code)]),
    };
  const nodes = nodesIn(root);
  const temporary = nodes.flatMap(({ stmt, name }) => (stmt && isRecord(name) ? name.value : []));
  const read = tablesIn(root).filter((table) => !temporary.includes(table));
  const marks = inOrder([...marksOfStatement(root), ...nodes.flatMap(marksWithin)]);
  return { text, verb: verbOf(root), tables: [...new Set([...targetsOf(root), ...read])], marks };
}

export async function readSql(sql: string): Promise<SqlReading> {
  const { pieces, disputed } = splitSql(sql);
  const statements: SqlStatement[] = [];
  for (const piece of pieces) statements.push(await readStatement(piece));
  const doubts = disputed ? [DISPUTED, ...mentions(sql)] : [];
  return { statements, marks: inOrder([...statements.flatMap(({ marks }) => marks), ...doubts]) };
}
