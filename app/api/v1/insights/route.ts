import { apiRoute } from "@/app/_server/api-route";
import { getInsights } from "@/lib/server/insights/get-insights";

export const GET = apiRoute(getInsights);
