import { apiRoute } from "@/app/_server/api-route";
import { compareThreads } from "@/lib/server/forks/family";

export const GET = apiRoute(compareThreads);
