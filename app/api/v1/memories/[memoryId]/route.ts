import { apiRoute } from "@/app/_server/api-route";
import { deleteMemory } from "@/lib/server/memories";

export const DELETE = apiRoute(deleteMemory);
