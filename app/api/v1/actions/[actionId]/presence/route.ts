import { apiRoute } from "@/app/_server/api-route";
import { announcePresence } from "@/lib/server/actions/announce-presence";

export const POST = apiRoute(announcePresence);
