import { posix } from "node:path";
import type { StructuredToolInterface } from "@langchain/core/tools";
import { type BackendProtocolV2, createFilesystemMiddleware, type FilesystemPermission } from "deepagents";
import { errorMessage } from "@/lib/domain/errors";
import type { JsonObject } from "@/lib/domain/json";
import type { FileSnapshot } from "@/lib/domain/review";
import { redact } from "@/lib/infra/redact";

type Files = BackendProtocolV2;

const KINDS: Record<string, "write" | "edit" | "delete"> = {
  write_file: "write",
  edit_file: "edit",
  delete: "delete",
};

const MAX_CHARACTERS = 2_000_000;
const MAX_ENTRIES = 20_000;
const MISSING = /not found|ENOENT|no such file|does not exist/i;
const NOT_A_FOLDER = /ENOTDIR|not a directory/i;

/** Null if there is no such file. Some backends answer an error and others throw it. */
async function read(files: Files, path: string): Promise<string | Uint8Array | null> {
  const result = await (async () => files.readRaw(path))().catch((cause) => ({
    error: errorMessage(cause),
    data: undefined,
  }));
  if (result.data)
    return Array.isArray(result.data.content) ? result.data.content.join("\n") : result.data.content;
  if (MISSING.test(result.error ?? "")) return null;
  throw new Error(result.error);
}

async function readText(files: Files, path: string): Promise<string | null> {
  const content = await read(files, path);
  if (content === null) return null;
  if (typeof content !== "string") throw new Error("The file is not text.");
  if (content.length > MAX_CHARACTERS) throw new Error("The file is too large to compare.");
  return content;
}

/** Walks the folders, because a glob leaves out hidden files. */
async function filesUnder(files: Files, root: string): Promise<string[]> {
  const found: string[] = [];
  const folders = new Set([root]);
  for (const folder of folders) {
    const listing = await files.ls(folder);
    if (listing.error && !MISSING.test(listing.error) && !NOT_A_FOLDER.test(listing.error))
      throw new Error(listing.error);
    for (const { path, is_dir } of listing.files ?? []) {
      if (is_dir) folders.add(path);
      else found.push(path);
    }
    if (found.length + folders.size > MAX_ENTRIES) {
      throw new Error(`It holds more than ${MAX_ENTRIES.toLocaleString("en")} files and folders.`);
    }
  }
  // Reading a folder is an error, which matters only if the path might be a file.
  const itself = await read(files, root).catch((error) => {
    if (found.length === 0 && !/EISDIR|directory/i.test(errorMessage(error))) throw error;
    return null;
  });
  return [...new Set(itself === null ? found : [root, ...found])].sort();
}

/** A review must not show what the agent may not read. `read_file` is asked, since it also follows links. */
async function assertReadable(
  backend: Files,
  permissions: FilesystemPermission[],
  path: string,
): Promise<void> {
  if (permissions.length === 0) return;
  const tools = (createFilesystemMiddleware({ backend, permissions }).tools ??
    []) as StructuredToolInterface[];
  const answer = await tools
    .find(({ name }) => name === "read_file")
    ?.invoke({ file_path: path, limit: 1 }, { callbacks: [] });
  if (!answer || /^Error: permission denied/.test(answer.content)) {
    throw new Error("The agent's permissions forbid reading it.");
  }
}

/** What a built-in file tool would change, for the reviewer. Null for any other tool. It never throws. */
export async function snapshotFiles(
  tool: string,
  args: JsonObject,
  openBackend: () => Promise<Files>,
  permissions: FilesystemPermission[] = [],
): Promise<FileSnapshot | null> {
  const kind = Object.hasOwn(KINDS, tool) ? KINDS[tool] : undefined;
  const path = args.file_path;
  if (!kind || typeof path !== "string") return null;
  try {
    if (path.split("/").includes("..")) throw new Error('The path holds "..".');
    const normal = posix.normalize(path).replace(/(?<=.)\/$/, "");
    const files = await openBackend();
    await assertReadable(files, permissions, path);
    if (kind === "delete") return { kind, path, paths: await filesUnder(files, normal) };
    return { kind, path, content: (await readText(files, path)) ?? (await readText(files, normal)) };
  } catch (error) {
    return { kind: "unreadable", path, reason: redact(errorMessage(error)) };
  }
}
