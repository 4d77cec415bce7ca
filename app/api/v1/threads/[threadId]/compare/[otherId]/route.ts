import { apiRoute } from "@/app/_server/api-route";
import { compareThreads } from "@/lib/server/forks/compare-threads";

export const GET = apiRoute(compareThreads);
