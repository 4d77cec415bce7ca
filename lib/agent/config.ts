import type { BaseLanguageModel } from "@langchain/core/language_models/base";
import type { AsyncSubAgent, CompiledSubAgent, CreateDeepAgentParams, SubAgent } from "deepagents";
import type { ToolCallRequest } from "langchain";
import type { DecisionType } from "@/lib/domain/action";
import type { DemoScript } from "./models/demo-script";

// biome-ignore lint/suspicious/noExplicitAny: a rule cannot know its tool's schema, and should read as plainly as the tool does
type Args = Record<string, any>;

export type Call = { id: string; name: string; args: Args };

type MaybePromise<T> = T | Promise<T>;

/** An entry of `interruptOn`. It is evaluated once for each call, when the call is first proposed. */
export type Rule = {
  /** All four by default. */
  allowedDecisions?: DecisionType[];
  /** The call in words. A reviewer reads this first. */
  description?:
    | string
    | ((
        call: Call,
        state: ToolCallRequest["state"],
        runtime: ToolCallRequest["runtime"],
      ) => MaybePromise<string>);
  /** Return `false` to let a call through unasked. Anything else, a thrown error included, asks. */
  when?: (call: Call & Omit<ToolCallRequest, "toolCall"> & { toolCall: Call }) => MaybePromise<boolean>;
  /** How many distinct people must approve. One by default. */
  approvals?: number;
  /** Roles and email addresses. By default any reviewer or admin may decide. */
  reviewers?: string[];
  /** Set to `false` to stop people from approving on their own threads. */
  selfApproval?: boolean;
  /** Milliseconds, or text such as "90s", "15m", "4h" or "2d". */
  expiresIn?: number | string;
  /** Reasons that a reviewer can pick when rejecting. */
  rejectReasons?: string[];
  /** Accepted so that stock rules move in unchanged. Edits are checked against the tool's own schema. */
  argsSchema?: Record<string, unknown>;
};

export type InterruptOn = Record<string, boolean | Rule>;

type Additions = {
  /** `provider:id`, or a model instance. */
  model?: string | BaseLanguageModel;
  interruptOn?: InterruptOn;
  subagents?: SubagentConfig[];
  /** What the offline demo model does when it stands in for this agent's model. */
  demo?: DemoScript;
};

export type DeclaredSubagent = Omit<SubAgent, keyof Additions> & Additions;

/** Its tool calls do not pass through the gate, which the config must acknowledge. */
export type TrustedSubagent = (CompiledSubAgent | AsyncSubAgent) & { trusted: true };

export type SubagentConfig = DeclaredSubagent | TrustedSubagent;

/** `createDeepAgent`'s options, with review rules. */
export type AgentConfig = Omit<CreateDeepAgentParams, keyof Additions | "stateSchema" | "contextSchema"> &
  Additions & {
    stateSchema?: object;
    contextSchema?: object;
    /** Shown when a person picks an agent. */
    description?: string;
    /** First messages to offer in a new chat. */
    suggestions?: string[];
  };

export type Config = { agents: Record<string, AgentConfig> };

/** Adds types and nothing else. */
export function defineConfig(config: Config): Config {
  return config;
}
