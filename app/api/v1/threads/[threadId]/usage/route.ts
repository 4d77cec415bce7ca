import { apiRoute } from "@/app/_server/api-route";
import { threadUsage } from "@/lib/server/steps/thread-usage";

export const GET = apiRoute(threadUsage);
