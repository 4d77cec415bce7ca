import { listRoute } from "@/app/_server/api-route";
import { listAlerts } from "@/lib/server/notifications/list-alerts";

export const GET = listRoute(listAlerts);
