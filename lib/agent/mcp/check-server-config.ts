import { z } from "zod";
import { describeFields, StartupError, toFieldErrors } from "@/lib/domain/errors";
import { isRecord } from "@/lib/domain/json";
import { durationMs } from "../rules/rules";

const LONGEST_TIMEOUT_MS = 24 * 60 * 60 * 1000;

const transport = z
  .enum(
    ["stdio", "http", "streamable_http", "streamable-http"],
    "Only stdio and streamable HTTP are supported",
  )
  .optional();

const shared = {
  transport,
  type: transport,
  timeout: z
    .union([z.number(), z.string()])
    .refine(
      (time) => durationMs(time) > 0 && durationMs(time) <= LONGEST_TIMEOUT_MS,
      'Give a time like "90s" or "5m"',
    )
    .optional(),
  tools: z.array(z.string()).optional(),
  // Checked with the agent's other rules.
  interruptOn: z.unknown().optional(),
};

const text = z.string().optional();

const stdio = z.strictObject({
  ...shared,
  command: z.string("Give a command or a url").min(1),
  args: z.array(z.string()).optional(),
  env: z.record(z.string(), text).optional(),
  cwd: text,
});

const http = z.strictObject({
  ...shared,
  url: z
    .url({ protocol: /^https?$/, error: "Give an http or https URL", abort: true })
    .refine((url) => !new URL(url).username && !new URL(url).password, "Give credentials in headers"),
  // fetch would refuse a line break with an error that quotes the secret.
  headers: z.record(z.string(), z.string().regex(/^[^\r\n\0]*$/, "Use one line")).optional(),
  authProvider: z.custom(isRecord, "Give an object").optional(),
  oauth: z.strictObject({ clientId: text, clientSecret: text, scope: text }).optional(),
});

export function checkServerConfig(config: unknown, name: string, owner: string): void {
  const parsed = (isRecord(config) && "url" in config ? http : stdio).safeParse(config);
  if (parsed.success) return;
  const problems = describeFields(toFieldErrors(parsed.error.issues));
  throw new StartupError(`The MCP server ${name} of ${owner} is not valid: ${problems}.`);
}
