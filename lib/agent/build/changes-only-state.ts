import { CompositeBackend, type CreateDeepAgentParams } from "deepagents";
import type { ToolCallRequest } from "langchain";
import type { JsonObject } from "@/lib/domain/json";
import { routesToState } from "../harness/backends";

const READERS = ["ls", "read_file", "glob", "grep"];
const WRITERS = ["write_file", "edit_file", "delete"];

/** Whether a call of a built-in file tool touches nothing outside the thread's own state. */
export async function changesOnlyState(
  backend: CreateDeepAgentParams["backend"],
  { toolCall, runtime, state }: ToolCallRequest,
  args: JsonObject,
): Promise<boolean> {
  if (READERS.includes(toolCall.name)) return true;
  if (!WRITERS.includes(toolCall.name)) return false;
  if (backend === undefined) return true;
  try {
    const resolved = typeof backend === "function" ? await backend({ ...runtime, state } as never) : backend;
    // Deleting a folder can reach into other routes.
    if (toolCall.name === "delete" && CompositeBackend.isInstance(resolved)) return false;
    return routesToState(resolved, String(args.file_path));
  } catch {
    return false;
  }
}
