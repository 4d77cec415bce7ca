import { apiRoute } from "@/app/_server/api-route";
import { removeWebhook } from "@/lib/server/notifications/manage-webhook";

export const DELETE = apiRoute(removeWebhook);
