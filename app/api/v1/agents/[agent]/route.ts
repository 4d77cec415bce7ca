import { apiRoute } from "@/app/_server/api-route";
import { getAgent } from "@/lib/server/agents/get-agent";

export const GET = apiRoute(getAgent);
