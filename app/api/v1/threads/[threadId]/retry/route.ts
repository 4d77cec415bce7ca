import { apiRoute } from "@/app/_server/api-route";
import { retryThread } from "@/lib/server/threads/steer-thread";

export const POST = apiRoute(retryThread, 202);
