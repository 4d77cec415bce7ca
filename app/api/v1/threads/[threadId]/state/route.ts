import { apiRoute } from "@/app/_server/api-route";
import { getState } from "@/lib/server/steps/get-state";

export const GET = apiRoute(getState);
