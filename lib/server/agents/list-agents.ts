import { agents } from "@/lib/agent/registry";
import type { AgentView } from "@/lib/domain/agent";
import type { Actor } from "@/lib/domain/people";

export async function listAgents(_actor: Actor): Promise<AgentView[]> {
  return [...agents.get().values()].map((agent) => agent.view);
}
