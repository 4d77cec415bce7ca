import { apiRoute } from "@/app/_server/api-route";
import { testWebhook } from "@/lib/server/notifications/webhooks";

export const POST = apiRoute(testWebhook, 202);
