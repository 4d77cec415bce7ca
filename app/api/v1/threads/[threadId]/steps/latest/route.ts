import { apiRoute } from "@/app/_server/api-route";
import { latestSteps } from "@/lib/server/steps/latest-steps";

export const GET = apiRoute(latestSteps);
