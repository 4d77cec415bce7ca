// An MCP server on stdio. It knows nothing of Countersign.
import { McpServer } from "@modelcontextprotocol/server";
import { StdioServerTransport } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";

const bill = z.number().positive().max(1e9).describe("The bill before the tip, in dollars");
const percent = z.number().min(0).max(100).default(18).describe("The tip, as a percentage");

/** @param {{ bill: number, percent: number }} args */
function inCents({ bill, percent }) {
  const cents = Math.round(bill * 100);
  const tip = Math.round((cents * percent) / 100);
  return { tip, total: cents + tip };
}

/**
 * @param {Record<string, number>} result
 * @returns {import("@modelcontextprotocol/server").CallToolResult}
 */
const answer = (result) => ({ content: [{ type: "text", text: JSON.stringify(result) }] });

const server = new McpServer({ name: "tips", version: "1.0.0" });

server.registerTool(
  "calc_tip",
  { description: "Work out the tip on a bill, and the total.", inputSchema: z.object({ bill, percent }) },
  (args) => {
    const { tip, total } = inCents(args);
    return answer({ ...args, tip: tip / 100, total: total / 100 });
  },
);

server.registerTool(
  "split_bill",
  {
    description: "Add a tip to a bill and share the total. Shares are rounded up to the cent.",
    inputSchema: z.object({
      bill,
      percent,
      people: z.int().min(1).max(1000).describe("How many are paying"),
    }),
  },
  (args) => {
    const { tip, total } = inCents(args);
    return answer({
      ...args,
      tip: tip / 100,
      total: total / 100,
      each: Math.ceil(total / args.people) / 100,
    });
  },
);

await server.connect(new StdioServerTransport());
