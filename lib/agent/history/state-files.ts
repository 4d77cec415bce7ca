import { isRecord } from "@/lib/domain/json";
import { plural } from "@/lib/domain/text";
import type { FileChange, StateFile } from "@/lib/domain/timeline";
import { sha256 } from "@/lib/infra/hash";
import type { State } from "./read-state";

export type FileContent = string | Uint8Array;

/** deepagents has stored a file as lines, as text, as bytes and as base64. */
function contentOf({ content, encoding }: Record<string, unknown>): FileContent {
  if (Array.isArray(content)) return content.join("\n");
  if (content instanceof Uint8Array) return content;
  return encoding === "base64" ? Buffer.from(String(content), "base64") : String(content);
}

export function filesOf({ files }: State): Map<string, FileContent> {
  const entries = Object.entries(isRecord(files) ? files : {}).sort(([a], [b]) => (a < b ? -1 : 1));
  return new Map(entries.flatMap(([path, file]) => (isRecord(file) ? [[path, contentOf(file)]] : [])));
}

export function listFiles(state: State): StateFile[] {
  return [...filesOf(state)].map(([path, content]) => ({ path, bytes: Buffer.byteLength(content) }));
}

function asText(content: FileContent | undefined): string | null {
  if (content === undefined || typeof content === "string") return content ?? null;
  const hash = sha256(Buffer.from(content).toString("base64")).slice(0, 8);
  return `A binary file of ${plural(content.length, "byte")} (${hash})`;
}

export function changedFiles(before: State, after: State): FileChange[] {
  if (before.files === after.files) return [];
  const [old, current] = [filesOf(before), filesOf(after)];
  return [...new Set([...old.keys(), ...current.keys()])]
    .map((path) => ({ path, before: asText(old.get(path)), after: asText(current.get(path)) }))
    .filter((change) => change.before !== change.after);
}
