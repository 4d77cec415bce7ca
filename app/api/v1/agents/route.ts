import { apiRoute } from "@/app/_server/api-route";
import { listAgents } from "@/lib/server/agents/list-agents";

export const GET = apiRoute(async (actor) => ({ items: await listAgents(actor), next: null }));
