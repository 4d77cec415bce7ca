import { listRoute } from "@/app/_server/api-route";
import { listAgents } from "@/lib/server/agents/list-agents";

export const GET = listRoute(listAgents);
