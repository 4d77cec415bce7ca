import { listRoute } from "@/app/_server/api-route";
import { listAgents } from "@/lib/server/agents/read-agents";

export const GET = listRoute(listAgents);
