import { apiRoute } from "@/app/_server/api-route";
import { threadUsage } from "@/lib/server/steps/list-steps";

export const GET = apiRoute(threadUsage);
