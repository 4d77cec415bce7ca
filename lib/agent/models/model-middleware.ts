import type { AgentMiddleware } from "langchain";

/** Goes on every agent and subagent, after the user's middleware. */
export function modelMiddleware(): AgentMiddleware[] {
  return [];
}
