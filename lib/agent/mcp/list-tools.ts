import { Validator } from "@langchain/core/utils/json_schema";
import { type Client, fromJsonSchema, type Tool } from "@modelcontextprotocol/client";
import { z } from "zod";
import { isRecord } from "@/lib/domain/json";
import { log } from "@/lib/infra/log";

const MOST_PAGES = 100;

/** The SDK's own would refuse the whole list for one odd tool. */
const pageSchema = z.looseObject({
  tools: z.array(z.looseObject({ name: z.string() })),
  nextCursor: z.string().nullish(),
});

export type ListedTool = z.output<typeof pageSchema>["tools"][number];

export async function listTools(client: Client, timeout: number): Promise<ListedTool[]> {
  const tools: ListedTool[] = [];
  if (!client.getServerCapabilities()?.tools) return tools;
  for (let pages = 0, cursor: string | undefined; pages < MOST_PAGES; pages++) {
    const page = await client.request({ method: "tools/list", params: { cursor } }, pageSchema, { timeout });
    tools.push(...page.tools);
    if (!page.nextCursor) return tools;
    cursor = page.nextCursor;
  }
  throw new Error("Its list of tools does not end");
}

function compiles(pattern: string): boolean {
  try {
    return Boolean(new RegExp(pattern, "u"));
  } catch {
    return false;
  }
}

/** Other languages let any sign be escaped. One that JavaScript still cannot read is left to the server. */
function mendPattern(pattern: string): string | undefined {
  const asCode = (whole: string, sign: string): string =>
    /[ -/:-@[-`{-~]/.test(sign) ? `\\x${sign.charCodeAt(0).toString(16)}` : whole;
  return [pattern, pattern.replace(/\\(.)/gs, asCode)].find(compiles);
}

const VALUES = ["default", "const", "enum", "examples"];

function mendPatterns(schema: unknown): unknown {
  if (Array.isArray(schema)) return schema.map(mendPatterns);
  if (!isRecord(schema)) return schema;
  const entries = Object.entries(schema).map(([key, value]) => {
    if (key === "pattern" && typeof value === "string") return [key, mendPattern(value)];
    return [key, VALUES.includes(key) ? value : mendPatterns(value)];
  });
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

/** Takes any value for each argument, and tells the model in words what the server wants. */
function openSchema({ properties }: Record<string, unknown>): Tool["inputSchema"] {
  const described = Object.entries(isRecord(properties) ? properties : {}).map(([name, schema]) => [
    name,
    { description: JSON.stringify(schema) },
  ]);
  return { type: "object", properties: Object.fromEntries(described), additionalProperties: true };
}

/**
 * The tool with a schema that both of the validators on a call's way can read. Its output schema is dropped: a
 * result that breaks it is still what happened.
 */
export function usableTool({ outputSchema: _, ...listed }: ListedTool, server: string): Tool {
  const tool = {
    ...listed,
    description: typeof listed.description === "string" ? listed.description : undefined,
  };
  const given = isRecord(listed.inputSchema) ? listed.inputSchema : {};
  try {
    const inputSchema = { ...(mendPatterns(given) as object), type: "object" as const };
    fromJsonSchema(inputSchema);
    new Validator(structuredClone(inputSchema)).validate({});
    return { ...tool, inputSchema };
  } catch (error) {
    log.warn(
      { server, tool: tool.name, err: error },
      "An MCP tool's schema cannot be read, so only its server checks its arguments",
    );
    return { ...tool, inputSchema: openSchema(given) };
  }
}
