import type { BaseLanguageModel } from "@langchain/core/language_models/base";
import type { AsyncSubAgent, CompiledSubAgent, CreateDeepAgentParams, SubAgent } from "deepagents";
import type { ToolCallRequest } from "langchain";
import type { DecisionType } from "@/lib/domain/action";
import type { Actor } from "@/lib/domain/people";
import type { Show } from "@/lib/domain/risk/mark";
import type { McpConnectionConfig } from "./mcp/server-config";
import type { DemoScript } from "./models/demo-script";
import type { Prices } from "./models/prices";

// biome-ignore lint/suspicious/noExplicitAny: a rule cannot know its tool's schema, and should read as plainly as the tool does
type Args = Record<string, any>;

export type Call = { id: string; name: string; args: Args };

type MaybePromise<T> = T | Promise<T>;

/** An entry of `interruptOn`. It is evaluated when a call is proposed, and again when its arguments change. */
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
  /**
   * What the call would change, shown to the reviewer as a diff. It must only read: it runs each time someone
   * opens the action or edits its arguments. `signal` aborts after five seconds.
   */
  preview?: (
    args: Args,
    options: { signal: AbortSignal },
  ) => MaybePromise<{ before: unknown; after: unknown }>;
  /** How a card shows each argument, where its name, value and schema do not say. Name a nested one with dots. */
  show?: Show;
  /** How many distinct people must approve. One by default. */
  approvals?: number;
  /** Roles and email addresses. By default any reviewer or admin may decide. */
  reviewers?: string[];
  /** Roles and email addresses: who answers what this tool asks with `interrupt()`, in place of the requester. */
  answeredBy?: string[];
  /** Set to `false` to stop people from approving on their own threads. */
  selfApproval?: boolean;
  /** Milliseconds, or text such as "90s", "15m", "4h" or "2d". */
  expiresIn?: number | string;
  /** Reasons that a reviewer can pick when rejecting. */
  rejectReasons?: string[];
  /** Set it for a tool that middleware adds during a run, which start-up cannot check the name of. */
  addedAtRunTime?: boolean;
  /** Accepted so that stock rules move in unchanged. Edits are checked against the tool's own schema. */
  argsSchema?: Record<string, unknown>;
};

export type InterruptOn = Record<string, boolean | Rule>;

export type McpServer = McpConnectionConfig & {
  /** The rule for each of its tools that the agent's `interruptOn` does not name. `true` by default. */
  interruptOn?: boolean | Rule;
};

type Additions = {
  /** `provider:id`, or a model instance. */
  model?: string | BaseLanguageModel;
  /** For a model given as `provider:id`: options of the provider's LangChain class. */
  modelOptions?: Record<string, unknown>;
  interruptOn?: InterruptOn;
  mcpServers?: Record<string, McpServer>;
  subagents?: SubagentConfig[];
  /** What the offline demo model does when it stands in for this agent's model. */
  demo?: DemoScript;
};

export type DeclaredSubagent = Omit<SubAgent, keyof Additions> & Additions;

/** Its tool calls do not pass through the gate, which the config must acknowledge. */
export type TrustedSubagent = (CompiledSubAgent | AsyncSubAgent) & { trusted: true };

export type SubagentConfig = DeclaredSubagent | TrustedSubagent;

/** Who is asking. It comes from the session or token, never from a request's body. */
export type RunContext = { user: Actor; threadId: string };

/** `createDeepAgent`'s options, with review rules. */
export type AgentConfig = Omit<CreateDeepAgentParams, keyof Additions | "stateSchema" | "contextSchema"> &
  Additions & {
    stateSchema?: object;
    contextSchema?: object;
    /** More for tools to find in `runtime.context`, which always has `user` and `threadId`. Called for each run. */
    context?: (run: RunContext) => MaybePromise<Record<string, unknown>>;
    /** The most calls in one run, subagents' included: 100 and 500 by default. At either, a person can continue. */
    caps?: { modelCalls?: number; toolCalls?: number };
    /** Whether people see a reply while it is written. They do by default, unless there is PII middleware. */
    streaming?: boolean;
    /** Shown when a person picks an agent. */
    description?: string;
    /** First messages to offer in a new chat. */
    suggestions?: string[];
  };

export type Config = {
  agents: Record<string, AgentConfig>;
  /** Adds to the built-in prices, or replaces them, by model id. */
  prices?: Prices;
};

/** Adds types and nothing else. */
export function defineConfig(config: Config): Config {
  return config;
}
