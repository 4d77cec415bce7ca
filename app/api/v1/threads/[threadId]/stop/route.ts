import { apiRoute } from "@/app/_server/api-route";
import { stopThread } from "@/lib/server/threads/steer-thread";

export const POST = apiRoute(stopThread, 202);
