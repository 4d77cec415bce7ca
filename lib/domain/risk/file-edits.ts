import { isJsonObject, type Json, type JsonObject } from "../json";

/** `before` is null where the text is written whole. `keys` are the arguments that the changes stand for. */
export type FileEdits = { keys: string[]; changes: { before: string | null; after: string }[] };

const PATH = /^(file_?path|path|file_?name|file|target_?file|relative_?path)$/i;
const CONTENT = /^(contents?|file_?text|new_?content)$/i;
const OLD = /^(old_?(string|str|text)|search|find)$/i;
const NEW = /^(new_?(string|str|text)|replace|replacement)$/i;

const textKey = (object: JsonObject, name: RegExp): string | undefined =>
  Object.keys(object).find((key) => name.test(key) && typeof object[key] === "string");

function replacement(object: JsonObject): FileEdits | undefined {
  const [old, fresh] = [textKey(object, OLD), textKey(object, NEW)];
  if (!old || !fresh) return;
  return { keys: [old, fresh], changes: [{ before: String(object[old]), after: String(object[fresh]) }] };
}

/** An item with any other field would lose that field in a diff. */
const onlyReplacement = (item: Json): FileEdits["changes"] =>
  (isJsonObject(item) && Object.keys(item).length === 2 && replacement(item)?.changes) || [];

/** Knows the shapes that file tools commonly take, such as those of the MCP filesystem and GitHub servers. */
export function fileEdits(object: JsonObject): FileEdits | undefined {
  if (!textKey(object, PATH)) return;
  const { edits } = object;
  if (Array.isArray(edits) && edits.length > 0) {
    const changes = edits.flatMap(onlyReplacement);
    if (changes.length === edits.length) return { keys: ["edits"], changes };
  }
  const content = textKey(object, CONTENT);
  if (!content) return replacement(object);
  return { keys: [content], changes: [{ before: null, after: String(object[content]) }] };
}
