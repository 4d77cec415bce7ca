import { isDeepStrictEqual } from "node:util";
import { ToolMessage } from "@langchain/core/messages";
import { type BaseStore, Command, getCurrentTaskInput, getStore, isCommand } from "@langchain/langgraph";
import { type AgentMiddleware, createMiddleware } from "langchain";
import { isRecord } from "@/lib/domain/json";
import { TASK_TOOL } from "../gate/call-tool";
import { disguiseAsImage } from "../models/input/content-block";

type Values = Record<string, unknown>;

function changed(before: Values, after: Values): Values {
  return Object.fromEntries(
    Object.entries(after).filter(([key, value]) => !isDeepStrictEqual(before[key], value)),
  );
}

/**
 * A subagent hands back its whole state. That would undo the edits of a subagent beside it, clash with it on
 * every custom key, and bring back the files that it deleted.
 */
function onlyChanges(before: Values, update: Values): Values {
  const changes = changed(before, update);
  const { files } = changes;
  if (!isRecord(files) || !isRecord(before.files)) return changes;
  const deleted = Object.keys(before.files).filter((path) => !Object.hasOwn(files, path));
  const nulls = Object.fromEntries(deleted.map((path) => [path, null]));
  return { ...changes, files: { ...changed(before.files, files), ...nulls } };
}

/** `StoreBackend` deletes with `batch`, which the wrapper that LangGraph puts around a store refuses. */
function allowBatch(wrapper: (BaseStore & { store?: BaseStore }) | undefined): void {
  const inner = wrapper?.store;
  if (wrapper && inner) wrapper.batch = (operations) => inner.batch(operations);
}

/** Corrects two of deepagents' built-in tools, and its handling of long results. */
export const builtInFixes: AgentMiddleware = createMiddleware({
  name: "countersign.builtInFixes",
  async wrapToolCall(request, handler) {
    const { name } = request.toolCall;
    if (name === "delete") allowBatch(getStore());
    const output = await handler(request);
    if (name !== "read_file" && ToolMessage.isInstance(output) && Array.isArray(output.content))
      output.content = output.content.map(disguiseAsImage);
    if (name !== TASK_TOOL || !isCommand(output) || !isRecord(output.update)) return output;
    return new Command({ update: onlyChanges(getCurrentTaskInput<Values>(), output.update) });
  },
});
