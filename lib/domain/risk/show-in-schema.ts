import { isJsonObject, type Json, type JsonObject } from "../json";
import { viewOfName } from "./choose-view";
import type { Show, View } from "./mark";

const BY_FORMAT: [RegExp, View][] = [
  [/\bsql$/, "sql"],
  [/\b(sh|shell|shellscript|bash)$/, "shell"],
  [/^(uri|url|iri)$/, "url"],
  [/\bhtml$/, "html"],
  [/\bmarkdown$/, "markdown"],
  [/\bjson$/, "json"],
];

const BY_DESCRIPTION: [RegExp, View][] = [
  [
    /^(the |an? |one )?((?!(why|what|how|this|of|for) )[\w-]+ ){0,2}SQL (query|statements?|command|to (run|execute))\b/i,
    "sql",
  ],
  [/^(the |an? |one )?(shell|bash) (command|script)\b/i, "shell"],
];

function viewInSchema({
  contentMediaType,
  format,
  description,
  enum: choices,
}: JsonObject): View | undefined {
  const find = (table: [RegExp, View][], text: Json | undefined): View | undefined =>
    typeof text === "string" ? table.find(([pattern]) => pattern.test(text))?.[1] : undefined;
  // A `command` that is one of a few words is no shell command.
  if (choices) return "text";
  return find(BY_FORMAT, contentMediaType) ?? find(BY_FORMAT, format) ?? find(BY_DESCRIPTION, description);
}

/** The views that a JSON Schema asks for, by media type, format or description. */
export function showInSchema(schema: Json | undefined, name = "", depth = 0): Show {
  if (!isJsonObject(schema) || depth > 8) return {};
  const { properties, items = [], anyOf = [], oneOf = [], type } = schema;
  const view = name && type === "string" ? viewInSchema(schema) : undefined;
  const matters = view !== "text" || viewOfName(name) !== undefined;
  if (view) return matters ? { [name]: view } : {};
  const inner = [
    ...[items, anyOf, oneOf].flat().map((one) => showInSchema(one, name, depth + 1)),
    ...Object.entries(isJsonObject(properties) ? properties : {}).map(([key, one]) =>
      showInSchema(one, name ? `${name}.${key}` : key, depth + 1),
    ),
  ];
  return Object.fromEntries(inner.flatMap((one) => Object.entries(one)));
}
