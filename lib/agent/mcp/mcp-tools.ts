import type { DynamicStructuredTool } from "@langchain/core/tools";
import { loadMcpTools } from "@langchain/mcp-adapters";
import type { Client } from "@modelcontextprotocol/client";
import { OutcomeUnknownError } from "@/lib/domain/tool-error";
import { durationMs } from "../rules/rules";
import type { McpConnection } from "./mcp-connection";
import { classifyFailure } from "./mcp-failure";

const DEFAULT_TIMEOUT = "60s";

/** Sends a call at most once, unless the server is known not to have taken it. */
function callThrough(connection: McpConnection): Client["callTool"] {
  const timeout = durationMs(connection.config.timeout ?? DEFAULT_TIMEOUT);
  return async (request, options) => {
    for (let isFirstTry = true; ; isFirstTry = false) {
      const client = await connection.client();
      connection.calls++;
      try {
        return await client.callTool(request, { ...options, timeout });
      } catch (error) {
        const failure = classifyFailure(error);
        const reason = connection.describe(error);
        if (options?.signal?.aborted) throw error;
        if (failure === "answered") throw new Error(reason);
        if (failure === "no_answer") {
          void connection.check();
          throw new OutcomeUnknownError(`The MCP server ${connection.name} gave no result (${reason}).`);
        }
        connection.drop(client, error);
        if (failure === "unauthorized" || !isFirstTry) throw new Error(connection.whyUnavailable());
      } finally {
        connection.calls--;
      }
    }
  };
}

/** The server's tools as last listed. They outlive any one client: each call uses the current one. */
export function mcpTools(connection: McpConnection): Promise<DynamicStructuredTool[]> {
  const client: Pick<Client, "listTools" | "callTool" | "getProtocolEra"> = {
    listTools: async () => ({ tools: connection.tools ?? [] }),
    callTool: callThrough(connection),
    // The adapter asks only to decide on elicitation, which is not offered.
    getProtocolEra: () => "legacy",
  };
  // By default an embedded resource, such as a file from GitHub's server, would be hidden from the model.
  return loadMcpTools(connection.name, client as Client, { outputHandling: "content" });
}
