import type { JsonObject } from "../json";

/** What `write_file` or `edit_file` would leave in a file, or why it would fail. */
export function fileAfter(
  kind: "write" | "edit",
  content: string | null,
  args: JsonObject,
): { content: string } | { problem: string } {
  if (kind === "write") return { content: String(args.content ?? "") };
  if (content === null) return { problem: "The file does not exist, so this edit would fail." };
  const [old, fresh] = [String(args.old_string ?? ""), String(args.new_string ?? "")];
  if (old === "") {
    return content === ""
      ? { content: fresh }
      : { problem: "The text to replace is empty, so this edit would fail." };
  }
  const parts = content.split(old);
  if (parts.length === 1)
    return { problem: "The text to replace is not in the file, so this edit would fail." };
  if (parts.length > 2 && args.replace_all !== true) {
    return { problem: `The text to replace appears ${parts.length - 1} times, so this edit would fail.` };
  }
  return { content: parts.join(fresh) };
}
