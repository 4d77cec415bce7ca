import { apiRoute } from "@/app/_server/api-route";
import { deleteThread } from "@/lib/server/threads/delete-thread";
import { getThread } from "@/lib/server/threads/read-threads";
import { renameThread } from "@/lib/server/threads/steer-thread";

export const GET = apiRoute(getThread);
export const PATCH = apiRoute(renameThread);
export const DELETE = apiRoute(deleteThread);
