export type {
  AgentConfig,
  Call,
  Config,
  InterruptOn,
  McpServer,
  Rule,
  RunContext,
  SubagentConfig,
} from "./agent/config";
export { defineConfig } from "./agent/config";
export { ShellBackend, type ShellOptions } from "./agent/harness/shell-backend";
export type { DemoReply, DemoScript, DemoTurn } from "./agent/models/demo-script";
export { NoEffectError, OutcomeUnknownError } from "./domain/tool-error";
