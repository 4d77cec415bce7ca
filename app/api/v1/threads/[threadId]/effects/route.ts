import { apiRoute } from "@/app/_server/api-route";
import { listEffects } from "@/lib/server/forks/list-effects";

export const GET = apiRoute(listEffects);
