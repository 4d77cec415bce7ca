import { z } from "zod";
import { describeFields, StartupError, toFieldErrors } from "@/lib/domain/errors";
import { isRecord } from "@/lib/domain/json";
import type { AgentConfig, Config, DeclaredSubagent } from "../config";

const anything = z.unknown().optional();
const list = z
  .array(z.custom((item) => typeof item === "object" && item !== null, "Give an object"))
  .optional();

const shared = {
  model: anything,
  modelOptions: anything,
  mcpServers: z.record(z.string(), z.unknown()).optional(),
  demo: anything,
  systemPrompt: anything,
  description: z.string().optional(),
  tools: list,
  middleware: list,
  skills: z.array(z.string()).optional(),
  permissions: anything,
  responseFormat: anything,
  interruptOn: z
    .record(z.string(), z.union([z.boolean(), z.looseObject({})], "Give true, false or a rule"))
    .optional(),
};

const subagents: z.ZodOptional<z.ZodType> = z
  .array(
    z.unknown().superRefine((subagent, context) => {
      if (isRecord(subagent) && ("runnable" in subagent || "graphId" in subagent)) return;
      for (const issue of subagentSchema.safeParse(subagent).error?.issues ?? [])
        context.addIssue({ ...issue });
    }),
  )
  .optional();

// Strict, because a misspelt `interruptOn` would gate nothing. The types keep the lists of keys whole.
const subagentSchema = z.strictObject({
  ...shared,
  subagents,
  name: z.string().min(1),
  mode: anything,
} satisfies Record<keyof DeclaredSubagent, z.ZodType>);

const cap = z.int().min(1).or(z.literal(Infinity)).optional();

const agentSchema = z.strictObject({
  ...shared,
  subagents,
  name: anything,
  suggestions: z.array(z.string()).optional(),
  backend: anything,
  caps: z.strictObject({ modelCalls: cap, toolCalls: cap }).optional(),
  streaming: z.boolean().optional(),
  checkpointer: anything,
  context: anything,
  contextSchema: anything,
  memory: anything,
  stateSchema: anything,
  store: anything,
  streamTransformers: anything,
} satisfies Record<keyof AgentConfig, z.ZodType>);

const dollars = z.number().nonnegative();
const price = z.strictObject({
  input: dollars,
  output: dollars,
  cacheRead: dollars.optional(),
  cacheWrite: dollars.optional(),
});

const configSchema = z.strictObject({
  prices: z.record(z.string(), price).optional(),
  agents: z
    .record(z.string(), agentSchema)
    .refine((agents) => Object.keys(agents).length > 0, "Give at least one agent")
    .refine(
      (agents) => Object.keys(agents).every((name) => /^[\w.-]{1,64}$/.test(name)),
      "Name agents with letters, digits, dots, - and _",
    ),
} satisfies Record<keyof Config, z.ZodType>);

export function checkConfig(config: unknown, file: string): asserts config is Config {
  if (!isRecord(config) || !isRecord(config.agents)) {
    throw new StartupError(
      `The config ${file} has no agents: end it with export default { agents: { ... } }.`,
    );
  }
  const built = Object.entries(config.agents).find(([, agent]) => isRecord(agent) && "invoke" in agent);
  if (built) {
    throw new StartupError(
      `The agent ${built[0]} in ${file} is already built: give the options of createDeepAgent, not its result.`,
    );
  }
  const { error } = configSchema.safeParse(config);
  if (error) {
    throw new StartupError(
      `The config ${file} is not valid (${describeFields(toFieldErrors(error.issues))}): correct it.`,
    );
  }
}
