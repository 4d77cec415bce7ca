import { apiRoute } from "@/app/_server/api-route";
import { listSteps } from "@/lib/server/steps/list-steps";

export const GET = apiRoute(listSteps);
