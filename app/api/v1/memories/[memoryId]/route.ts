import { apiRoute } from "@/app/_server/api-route";
import { deleteMemory } from "@/lib/server/memories/delete-memory";

export const DELETE = apiRoute(deleteMemory);
