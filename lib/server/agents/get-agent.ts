import { basename } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { McpConnection } from "@/lib/agent/mcp/mcp-connection";
import { agents } from "@/lib/agent/registry";
import type { AgentDetail, McpServerView } from "@/lib/domain/agent";
import { type Actor, can } from "@/lib/domain/people";
import { findAgent } from "./find-agent";

/** A slow server does not hold up the page: it is shown as it was last known. */
const CHECK_WAIT_MS = 1000;

async function serverView(actor: Actor, id: string, connection: McpConnection): Promise<McpServerView> {
  await Promise.race([connection.check(), sleep(CHECK_WAIT_MS)]);
  const { name, config, state, problem, signIn } = connection;
  return {
    id,
    name,
    address: "url" in config ? new URL(config.url).host : basename(config.command),
    state,
    problem: can(actor, "manageServers") ? problem : null,
    signedIn: (await signIn?.isSignedIn()) ?? false,
  };
}

export async function getAgent(actor: Actor, input: { agent: string }): Promise<AgentDetail> {
  const agent = findAgent(input.agent);
  const servers = await Promise.all([...agent.servers].map(([id, server]) => serverView(actor, id, server)));
  return { ...agent.view, ...(await agent.inspect()), servers };
}

export function listAgentDetails(actor: Actor): Promise<AgentDetail[]> {
  return Promise.all([...agents.get().keys()].map((agent) => getAgent(actor, { agent })));
}
