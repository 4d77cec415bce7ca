import { apiRoute } from "@/app/_server/api-route";
import { getThread } from "@/lib/server/threads/get-thread";

export const GET = apiRoute(getThread);
