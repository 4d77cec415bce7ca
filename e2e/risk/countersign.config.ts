import { fileURLToPath } from "node:url";
import { tool } from "langchain";
import { z } from "zod";

/** A tool that does nothing, and whose arguments are all text. */
const taking = (name: string, ...keys: string[]) =>
  tool(() => "Done", {
    name,
    description: name,
    schema: z.object(Object.fromEntries(keys.map((key) => [key, z.string()]))),
  });

const disk = fileURLToPath(new URL("../../test/mcp-disk-server.mjs", import.meta.url));

export default {
  agents: {
    workshop: {
      tools: [
        taking("migrate", "change"),
        taking("run_command", "command"),
        taking("notify", "url", "note"),
        taking("send_email", "body", "subject", "bcc", "cc", "to"),
      ],
      mcpServers: { disk: { command: process.execPath, args: [disk] } },
      interruptOn: {
        migrate: { show: { change: "sql" }, approvals: 2 },
        run_command: true,
        notify: true,
        send_email: { description: ({ args }) => `Send "${args.subject}"` },
      },
    },
  },
};
