import type { BaseChannel } from "@langchain/langgraph";
import type { AgentDetail, AgentView } from "@/lib/domain/agent";
import type { FieldError } from "@/lib/domain/errors";
import type { JsonObject } from "@/lib/domain/json";
import { processWide } from "@/lib/infra/process-wide";
import type { McpConnection } from "./mcp/mcp-connection";
import type { RunEnd, RunRequest } from "./run/run-contract";

export type CheckedArgs = { ok: true; args: JsonObject } | { ok: false; fields: FieldError[] };

/** What is needed to judge a call of one tool. */
export type ToolContract = {
  schema: JsonObject;
  /** Changes when the arguments' shape does, but not with their descriptions or defaults. */
  schemaHash: string;
  /** Gives the arguments as the tool would get them: defaults filled, unknown keys dropped. */
  check(args: unknown): Promise<CheckedArgs>;
  /** The `preview` of the tool's rule. */
  preview?(args: JsonObject, options: { signal: AbortSignal }): unknown;
};

export type LoadedAgent = {
  view: AgentView;
  /** Its own and its subagents' MCP servers. */
  servers: ReadonlyMap<string, McpConnection>;
  inspect(): Promise<Pick<AgentDetail, "outline" | "unavailable">>;
  findTool(subagentPath: string[], name: string): ToolContract | undefined;
  /** They know how a write changes each key of the state. */
  channels(): Record<string, BaseChannel>;
  run(request: RunRequest): Promise<RunEnd>;
};

export const agents = processWide<Map<string, LoadedAgent>>("agents");
