import { apiRoute } from "@/app/_server/api-route";
import { listMemories } from "@/lib/server/memories";

export const GET = apiRoute(listMemories);
