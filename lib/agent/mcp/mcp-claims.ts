import { isRecord } from "@/lib/domain/json";
import type { McpClaims } from "@/lib/domain/risk/mark";

const HINTS = ["readOnlyHint", "destructiveHint", "idempotentHint", "openWorldHint"];
const DESCRIPTION_LENGTH = 4_000;

/** What its server says of a tool. Null if it is not from an MCP server. */
export function claimsOf(tool: unknown): McpClaims | null {
  if (!isRecord(tool) || !isRecord(tool.metadata)) return null;
  const { mcpServer: server, annotations } = tool.metadata;
  if (typeof server !== "string") return null;
  const whole = String(tool.description ?? "");
  const description = whole.length > DESCRIPTION_LENGTH ? `${whole.slice(0, DESCRIPTION_LENGTH)}…` : whole;
  const hints = Object.entries(isRecord(annotations) ? annotations : {}).flatMap(([name, value]) =>
    HINTS.includes(name) && typeof value === "boolean" ? [[name, value] as const] : [],
  );
  return { server, description, hints: Object.fromEntries(hints) };
}
