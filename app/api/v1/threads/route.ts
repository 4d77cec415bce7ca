import { apiRoute } from "@/app/_server/api-route";
import { createThread } from "@/lib/server/threads/create-thread";
import { listThreads } from "@/lib/server/threads/list-threads";

export const GET = apiRoute(listThreads);
export const POST = apiRoute(createThread, 201);
