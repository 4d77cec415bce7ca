import { apiRoute } from "@/app/_server/api-route";
import { listQueue } from "@/lib/server/actions/queue";

export const GET = apiRoute(listQueue);
