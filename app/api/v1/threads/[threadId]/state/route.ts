import { apiRoute } from "@/app/_server/api-route";
import { getState } from "@/lib/server/steps/read-state";

export const GET = apiRoute(getState);
