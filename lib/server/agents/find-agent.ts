import type { McpConnection } from "@/lib/agent/mcp/mcp-connection";
import { agents, type LoadedAgent } from "@/lib/agent/registry";
import { AppError } from "@/lib/domain/errors";

export function findAgent(name: string): LoadedAgent {
  const agent = agents.get().get(name);
  if (!agent) throw new AppError("not_found", "There is no such agent.");
  return agent;
}

export function findServer({ agent, server }: { agent: string; server: string }): McpConnection {
  const connection = findAgent(agent).servers.get(server);
  if (!connection) throw new AppError("not_found", "The agent has no such MCP server.");
  return connection;
}
