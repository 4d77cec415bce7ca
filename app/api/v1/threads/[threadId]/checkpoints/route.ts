import { apiRoute } from "@/app/_server/api-route";
import { listCheckpoints } from "@/lib/server/steps/list-checkpoints";

export const GET = apiRoute(listCheckpoints);
