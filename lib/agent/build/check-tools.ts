import { errorMessage, StartupError } from "@/lib/domain/errors";
import { isJsonObject, type JsonObject } from "@/lib/domain/json";
import { providerName } from "../models/provider-name";
import type { ResolvedModel } from "../models/resolve-model";
import { contractOf } from "../schema/tool-contract";
import type { NamedTool, Scope } from "./scope";

/** The providers that are known to refuse every request that has an odd name in it. */
const STRICT = ["ChatBedrockConverse", "ChatAnthropic", "ChatOpenAI"];
const CLAUDE_KEY = /^[a-zA-Z0-9_.-]{1,64}$/;

function problemOf(tool: NamedTool, { tools }: Scope, { model, label }: ResolvedModel): string | undefined {
  let schema: JsonObject;
  try {
    schema = contractOf(tool).schema;
  } catch (error) {
    return `has a schema that a model cannot be given (${errorMessage(error)}): take text and convert it, as in z.iso.datetime().transform((text) => new Date(text))`;
  }
  // A server that only speaks OpenAI's protocol has rules of its own.
  const isOwnServer = Boolean((model as { clientConfig?: { baseURL?: string } }).clientConfig?.baseURL);
  if (!STRICT.includes(model.getName()) || isOwnServer) return;
  if (providerName(tool.name) !== tool.name)
    return `has a name that ${label} refuses: use at most 64 letters, digits, _ and -`;
  if (tools.some((other) => other !== tool && other.name === tool.name)) return "is there twice: rename one";
  const keys = Object.keys(isJsonObject(schema.properties) ? schema.properties : {});
  const key = label.includes("claude") ? keys.find((one) => !CLAUDE_KEY.test(one)) : undefined;
  if (key !== undefined)
    return `has the argument "${key}", which ${label} refuses: use at most 64 letters, digits, _, . and -`;
}

/** Refuses a tool that would fail every message. An MCP server's is left out instead, when a model refuses it. */
export function checkTools(scope: Scope, model: ResolvedModel): void {
  for (const tool of scope.tools) {
    if ((tool as { metadata?: { mcpServer?: string } }).metadata?.mcpServer) continue;
    const problem = problemOf(tool, scope, model);
    if (problem) throw new StartupError(`The tool ${tool.name} of ${scope.label} ${problem}.`);
  }
}
