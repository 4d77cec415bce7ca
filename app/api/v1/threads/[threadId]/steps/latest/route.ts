import { apiRoute } from "@/app/_server/api-route";
import { latestSteps } from "@/lib/server/steps/list-steps";

export const GET = apiRoute(latestSteps);
