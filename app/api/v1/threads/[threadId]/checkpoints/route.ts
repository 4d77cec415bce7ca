import { apiRoute } from "@/app/_server/api-route";
import { listCheckpoints } from "@/lib/server/steps/read-state";

export const GET = apiRoute(listCheckpoints);
