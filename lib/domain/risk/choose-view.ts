import { childAt, isJsonObject, type Json, type JsonObject, type JsonPath } from "../json";
import { fileEdits } from "./file-edits";
import type { Show, View } from "./mark";

export type Call = { tool: string; args: JsonObject; show: Show };

/** A value with its view. `text` is the value, or for a program and its arguments, the command that they make. */
export type Part = { path: JsonPath; view: View; text: string; tooLong: boolean };

/** `wholes` are the objects and lists that have a view. A part with no path is a key, or stands for what was left unread. */
export type Layout = {
  parts: Part[];
  wholes: { path: JsonPath; view: "email" | "file" | "json"; value: Json }[];
};

/** `runSql` and `run-sql` both become "run sql". */
const wordsOf = (name: string): string =>
  name
    .slice(0, 200)
    .replace(/([a-z\d])([A-Z])/g, "$1 $2")
    .replace(/[^a-z\d]+/gi, " ")
    .toLowerCase();

const SQL_TOOL =
  /\b(sql|sqlite|postgres(ql)?|pg|mysql|mssql|duckdb|bigquery|snowflake|redshift|clickhouse)\b/;
const DATABASE_TOOL = /\b(db|database|warehouse)\b/;
const SHELL_NAME = /\b(shell|bash|z?sh|terminal)\b/i;
const SHELL_TOOL = /\b(shell|bash|sh|terminal|exec|execute|ssh|command|process)\b/;
const QUERY_KEY = /\b(query|queries|statements?|stmt|q|migration|script|command)$/;
const ADDRESS_KEY = /^(to|cc|bcc|from|sender|reply to|recipients?)( (address|email|recipient)e?s?)?$/;
const BODY_KEY = /\b(body|html|text|message|content)\b/;
const SQL_START =
  /^[\s(;]*(select\b[\s\S]*\bfrom\b|select\s+[\w.]+\(|with\s+(recursive\s+)?\S+\s*(\([^)]*\)\s*)?as\b[\s\w]*\(|(insert|replace|merge)\s+(\w+\s+){0,2}into\b|update\s+(\S+\s+){1,3}set\b|delete\s+(\S+\s+)?from\b|truncate\s+[^\s-]|(create|drop|alter)\s+(\w+\s+){0,3}(table|view|index|schema|database|function|procedure|trigger|role|user|extension)\b|(grant|revoke)\s[\s\S]*\b(to|from)\s|(begin|start transaction)\s*;)/i;
const SQL_COMMENTS = /^(\s*(--[^\n]*\n|\/\*[\s\S]*?\*\/))+/;
/** What may come before a statement's verb: a Markdown fence, `EXPLAIN ANALYZE`, or the opening of a block. */
const SQL_LEAD =
  /^(```\w*|explain(\s+(analy[sz]e|verbose)|\s*\([^)]*\))*|(do\s+\$\w*\$\s*)?begin(?=\s+\w+\s))\s*/i;
const SHELL_START =
  /^\s*(#! ?\/\S*(\/| )(ba|z|da)?sh\b|sudo\s+\S|rm\s+-|set -[eux]|cd [^\s;&]+ ?(&&|;|\n)|(curl|wget)\s+(-|https?:)|(ba|z)?sh\s+-\w*c\s)/;
const HTML =
  /<(html|body|div|p|a|table|img|br|span|h[1-6]|ul|script|style|form|iframe|b|strong)(\s[^<>]*)?\/?>/i;
const WHOLE_URL = /^\s*([a-z][a-z\d+.-]{1,20}:\/\/|https?:|javascript:)\S+\s*$/i;

const NAMED: [RegExp, View][] = [
  [/\b(sql|ddl)( (query|text|statements?|script|command))?$/, "sql"],
  [/\b(cmd|commands?|command line|cmdline|argv|bash|shell)( script)?$/, "shell"],
  [/\b(url|uri|href|link|webhook|endpoint)s?$/, "url"],
  [/\bhtml( (body|content))?$/, "html"],
  [/\b(markdown|md)$/, "markdown"],
];

export function viewOfName(name: string): View | undefined {
  const words = wordsOf(name);
  return NAMED.find(([pattern]) => pattern.test(words))?.[1];
}

/** Prose too can begin "Select a plan from", so with no name to go by it takes capitals or punctuation. */
function looksLikeSql(text: string, isNamed: boolean): boolean {
  const start = text.slice(0, 50_000).replace(SQL_COMMENTS, "").trimStart().slice(0, 4000);
  if (!SQL_START.test(start)) return false;
  if (isNamed || /^[\s(;]*[A-Z]{4,}\s/.test(start)) return true;
  return /^[\s(;]*([a-z]+\s[^\n]*[;*=]|(drop|truncate) table\s|delete from [\w."]+\s*$)/.test(start);
}

/** A query may begin with anything, such as `USE shop;`, so every statement counts. */
const holdsSql = (query: string): boolean =>
  query
    .slice(0, 50_000)
    .split(";")
    .some((statement) =>
      looksLikeSql(statement.replace(SQL_COMMENTS, "").trim().replace(SQL_LEAD, ""), true),
    );

function viewOfText(text: string, key: string, tool: string, inEmail: boolean): View {
  if (inEmail && ADDRESS_KEY.test(key)) return "email";
  if (inEmail && key === "subject") return "text";
  if (inEmail && BODY_KEY.test(key)) return HTML.test(text) ? "html" : "text";
  const isQuery = QUERY_KEY.test(key) && !/\bsearch\b/.test(tool);
  if ((isQuery && SQL_TOOL.test(tool)) || looksLikeSql(text, isQuery)) return "sql";
  const isForDatabase = SQL_TOOL.test(tool) || DATABASE_TOOL.test(tool);
  // A shell command may have SQL among its arguments.
  const mayBeQuery = isQuery
    ? !/\b(command|script)$/.test(key)
    : isForDatabase && /^(input|code|text)$/.test(key);
  if (mayBeQuery && holdsSql(text)) return "sql";
  const named = viewOfName(key);
  // Under these names there is often a path or an id.
  if (named && (named !== "url" || /^\s*([a-z][\w+.-]*:|[/\\]{2}|[^\s/.]+\.[^\s/]+\/)/i.test(text)))
    return named;
  if (SHELL_START.test(text) || (/^(script|input)$/.test(key) && SHELL_TOOL.test(tool))) return "shell";
  if (key === "code" && SHELL_NAME.test(tool)) return "shell";
  if (WHOLE_URL.test(text)) return "url";
  if (/^(source )?(code|script|patch|diff)$/.test(key) && /[\n(=]/.test(text)) return "code";
  if (/^\s*<(!doctype html|html)\b/i.test(text)) return "html";
  return /^[^\s@]{1,64}@[^\s@]{1,255}$/.test(text) ? "email" : "text";
}

const HEADERS = [/^(to|recipients?)\b/, /^cc\b/, /^bcc\b/, /^subject$/, /^(from|sender)\b/, /^reply to\b/];

export const isHeader = (key: string): boolean => headerRank(key) < HEADERS.length;

/** Where a key stands among an email's headers, or after them. */
export function headerRank(key: string): number {
  const rank = HEADERS.findIndex((name) => name.test(wordsOf(key)));
  return rank < 0 ? HEADERS.length : rank;
}

function isEmail(object: JsonObject): boolean {
  const keys = Object.keys(object).slice(0, 50);
  const recipients = keys.filter((key) => headerRank(key) < 3);
  if (recipients.length === 0 || !keys.some((key) => /^(subject|body|html|message)\b/.test(wordsOf(key))))
    return false;
  return keys.includes("subject") || recipients.some((key) => JSON.stringify(object[key]).includes("@"));
}

const isWords = (value: Json | undefined): value is string[] =>
  Array.isArray(value) && value.length > 0 && value.every((word) => typeof word === "string");

const asCommand = (words: string[]): string =>
  words
    .map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`))
    .join(" ");

/** The arguments that are given apart from their program, as they would be typed. */
function argumentsIn({ args, arguments: others }: JsonObject): string | undefined {
  const given = args ?? others;
  return isWords(given) ? asCommand(given) : typeof given === "string" ? given : undefined;
}

/** The key that the object's other keys show to be shell. */
function shellKeyOf(object: JsonObject): string | undefined {
  const { language } = object;
  const isScript = typeof language === "string" && SHELL_NAME.test(language);
  const keys = isScript ? ["code", "script", "source"] : argumentsIn(object) ? ["program", "executable"] : [];
  return keys.find((key) => typeof object[key] === "string");
}

/** How much of one call is read, in characters of plain text. The worker does nothing else meanwhile. */
const BUDGET = 500_000;
/** What parsing costs, against looking through plain text. */
const WEIGHTS: Partial<Record<View, number>> = { sql: 12, shell: 5, html: 2 };
const COST_OF_A_VALUE = 50;

/** `asked` is the view that the rule or the schema gives this value or one that holds it. */
type Place = { path: JsonPath; name: string; key: string; asked: View | undefined; inEmail: boolean };

/** Chooses a view for every text in the arguments, at any depth: by `show`, or else by its name and its value. */
export function layoutOf({ tool, args, show }: Call): Layout {
  const toolWords = wordsOf(tool);
  const layout: Layout = { parts: [], wholes: [] };
  let left = BUDGET;

  function add(path: JsonPath, view: View, text: string): void {
    const cost = (text.length + COST_OF_A_VALUE) * (WEIGHTS[view] ?? 1);
    layout.parts.push({ path, view, text, tooLong: cost > left });
    left -= cost > left ? BUDGET / 50 : cost;
  }

  const viewOf = (text: string, { key, asked, inEmail }: Place): View =>
    text.trim() ? (asked ?? viewOfText(text, key, toolWords, inEmail)) : "text";

  function visitObject(object: JsonObject, place: Place): void {
    // In an email, a name and a content are an attachment.
    const edits = place.asked || place.inEmail ? undefined : fileEdits(object);
    const isFile = edits?.keys.every((key) => !childAt(show, nameIn(place, key)));
    const inEmail = place.asked === "email" || (!place.asked && isEmail(object));
    if (isFile || inEmail)
      layout.wholes.push({ path: place.path, view: isFile ? "file" : "email", value: object });
    const inherited = place.asked === "email" ? undefined : place.asked;
    const [rest, shellKey] = [argumentsIn(object), shellKeyOf(object)];
    for (const [key, value] of Object.entries(object)) {
      if (left < 0) return;
      if (/[^\w -]/.test(key)) add([], "text", key);
      const name = nameIn(place, key);
      // What is written to a file is not run, whatever it looks like.
      const implied = edits?.keys.includes(key)
        ? "text"
        : (inherited ?? (key === shellKey ? "shell" : undefined));
      const asked = (childAt(show, name) as View | undefined) ?? implied;
      const inner = {
        path: [...place.path, key],
        name,
        key: wordsOf(key),
        asked,
        inEmail: inEmail || place.inEmail,
      };
      if (
        typeof value === "string" &&
        rest &&
        !/^arg(ument)?s$/.test(key) &&
        viewOf(value, inner) === "shell"
      )
        add(inner.path, "shell", `${value} ${rest}`);
      else visit(value, inner);
    }
  }

  function visitList(list: Json[], place: Place): void {
    const mayBeArgv = isWords(list) && !place.key.endsWith("s") && !/\s/.test(list[0] ?? "");
    if (mayBeArgv && viewOf(list[0] ?? "", place) === "shell") add(place.path, "shell", asCommand(list));
    else
      for (const [index, item] of list.entries())
        if (left >= 0) visit(item, { ...place, path: [...place.path, index] });
  }

  function visit(value: Json, place: Place): void {
    const { path, name } = place;
    left -= path.length * 10;
    if (typeof value === "string") add(path, viewOf(value, place), value);
    else if (childAt(show, name) === "json" && typeof path.at(-1) === "string")
      layout.wholes.push({ path, view: "json", value });
    if (isJsonObject(value)) visitObject(value, place);
    else if (Array.isArray(value)) visitList(value, place);
  }

  visitObject(args, { path: [], name: "", key: "", asked: undefined, inEmail: false });
  if (left < 0) layout.parts.push({ path: [], view: "text", text: "", tooLong: true });
  return layout;
}

const nameIn = ({ name }: Place, key: string): string => (name ? `${name}.${key}` : key);
