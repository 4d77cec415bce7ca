import { apiRoute } from "@/app/_server/api-route";
import { announcePresence } from "@/lib/server/live/event-stream";

export const POST = apiRoute(announcePresence);
