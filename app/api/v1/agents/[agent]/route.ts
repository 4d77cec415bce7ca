import { apiRoute } from "@/app/_server/api-route";
import { getAgent } from "@/lib/server/agents/read-agents";

export const GET = apiRoute(getAgent);
