import { apiRoute } from "@/app/_server/api-route";
import { retryWebhook } from "@/lib/server/notifications/webhooks";

export const POST = apiRoute(retryWebhook, 202);
