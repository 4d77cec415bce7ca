import { apiRoute } from "@/app/_server/api-route";
import { forkThread } from "@/lib/server/forks/fork-thread";

export const POST = apiRoute(forkThread, 201);
