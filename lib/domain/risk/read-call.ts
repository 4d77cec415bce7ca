import { hasHidden } from "../invisible-characters";
import { isJsonObject, type Json } from "../json";
import { oneLine } from "../text";
import { type Call, isHeader, layoutOf, type Part } from "./choose-view";
import { hostsOfPart } from "./hosts";
import { HIDDEN, inOrder, type Mark, type McpClaims, type Reading, TOO_LONG } from "./mark";

/** So that a row of the queue fits in a notice. */
const MAX_MARKS = 8;
const LABEL_LENGTH = 80;

const FAILED: Mark = { kind: "unread", label: "Could not be checked" };
const INJECTED: Mark = { kind: "deceives", label: "An email header holds another" };
const CLAIMED: Mark = { kind: "writes", label: "Its server calls it destructive" };

/** Each parser is loaded when a call first needs it. */
async function marksOfPart(part: Part): Promise<Mark[]> {
  if (part.view === "shell") return (await import("./read-shell")).readShell(part.text).marks;
  if (part.view === "html") return (await import("./read-html")).readHtml(part.text).marks;
  const statements =
    part.view === "sql" ? await (await import("./read-sql")).readSql(part.text) : { marks: [] };
  return [statements, ...hostsOfPart(part)].flatMap(({ marks }) => marks);
}

function holdsInjectedHeader(email: Json): boolean {
  const headers = Object.entries(isJsonObject(email) ? email : {}).filter(([key]) => isHeader(key));
  return headers
    .flatMap(([, value]) => value)
    .some((one) => typeof one === "string" && /[\r\n][\w-]+:/.test(one));
}

function fewest(all: Mark[]): Mark[] {
  const marks = inOrder(all).map(({ kind, label }) => ({ kind, label: oneLine(label, LABEL_LENGTH) }));
  const [first, ...others] = marks.slice(MAX_MARKS - 1);
  if (!first || others.length === 0) return inOrder(marks);
  return [
    ...inOrder(marks.slice(0, MAX_MARKS - 1)),
    { kind: first.kind, label: `${others.length + 1} more marks` },
  ];
}

/** Finds what a person should see in a call before they approve it. It never throws. */
export async function readCall(call: Call, mcp: McpClaims | null = null): Promise<Reading> {
  // A server's word can add a mark, and never takes one away.
  const found: Mark[][] = mcp?.hints.destructiveHint && !mcp.hints.readOnlyHint ? [[CLAIMED]] : [];
  let plain = false;
  try {
    const { parts, wholes } = layoutOf(call);
    if (wholes.some(({ view, value }) => view === "email" && holdsInjectedHeader(value)))
      found.push([INJECTED]);
    for (const part of parts) {
      if (part.tooLong) found.push([TOO_LONG]);
      else found.push(hasHidden(part.text) ? [HIDDEN] : [], await marksOfPart(part));
    }
    const isPlain = (part: Part): boolean =>
      part.view === "text" && !part.tooLong && hostsOfPart(part).length === 0;
    plain = wholes.length === 0 && parts.every(isPlain);
  } catch {
    found.push([FAILED]);
  }
  return { marks: fewest(found.flat()), show: call.show, plain, mcp };
}
