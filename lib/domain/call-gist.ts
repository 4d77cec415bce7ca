import type { JsonObject } from "./json";
import { oneLine, plural } from "./text";
import { toTodos } from "./todos";

const LINE = 160;

/** A call's arguments in one line, to stand beside the name of its tool. */
export function callGist(tool: string, args: JsonObject): string {
  if (tool === "write_todos") return plural(toTodos(args.todos).length, "todo");
  const main = tool === "task" ? args.description : args.file_path;
  const values = (main === undefined ? Object.values(args).flat() : [main]).map((value) =>
    (typeof value === "string" ? value : JSON.stringify(value)).slice(0, LINE * 2),
  );
  return oneLine(values.join(", "), LINE);
}
