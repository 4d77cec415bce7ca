import { apiRoute } from "@/app/_server/api-route";
import { createThread } from "@/lib/server/threads/messages";
import { listThreads } from "@/lib/server/threads/read-threads";

export const GET = apiRoute(listThreads);
export const POST = apiRoute(createThread, 201);
