import { apiRoute } from "@/app/_server/api-route";
import { listQueue } from "@/lib/server/actions/list-queue";

export const GET = apiRoute(listQueue);
