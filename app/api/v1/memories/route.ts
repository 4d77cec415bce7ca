import { apiRoute } from "@/app/_server/api-route";
import { listMemories } from "@/lib/server/memories/list-memories";

export const GET = apiRoute(listMemories);
