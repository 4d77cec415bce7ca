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
export type { DemoReply, DemoScript, DemoTurn } from "./agent/models/demo-script";
