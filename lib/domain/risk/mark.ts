/** What a rule's `show` may ask for. */
export const VIEWS = ["sql", "shell", "code", "url", "email", "html", "markdown", "json", "text"] as const;
export type View = (typeof VIEWS)[number];

/** Views by argument. A nested one is named with dots and without indexes, as in `steps.command`. */
export type Show = Record<string, View>;

/** The gravest first. */
export const MARK_KINDS = ["destroys", "deceives", "unread", "writes", "privilege", "network"] as const;
export type MarkKind = (typeof MARK_KINDS)[number];

/** Something in a call's arguments that a person should see before they approve it. */
export type Mark = { kind: MarkKind; label: string };

/** What an MCP server says of its tool. Nothing checks it. */
export type McpClaims = { server: string; description: string; hints: Record<string, boolean> };

/** What is found in a revision's arguments when it is made. */
export type Reading = {
  marks: Mark[];
  /** The views that its rules and its tool's schema ask for. */
  show: Show;
  /** True if nothing in the arguments has a view of its own. */
  plain: boolean;
  mcp: McpClaims | null;
};

export const HIDDEN: Mark = { kind: "deceives", label: "Hidden characters" };
export const TOO_LONG: Mark = { kind: "unread", label: "Too long to read" };

/** Each once, the gravest first. */
export function inOrder(marks: Mark[]): Mark[] {
  const distinct = new Map(marks.map((mark) => [mark.label, mark]));
  return [...distinct.values()].sort((a, b) => MARK_KINDS.indexOf(a.kind) - MARK_KINDS.indexOf(b.kind));
}
