import { apiRoute } from "@/app/_server/api-route";
import { getInsights } from "@/lib/server/insights";

export const GET = apiRoute(getInsights);
