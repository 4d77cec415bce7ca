import { apiRoute } from "@/app/_server/api-route";
import { removeWebhook } from "@/lib/server/notifications/webhooks";

export const DELETE = apiRoute(removeWebhook);
