import { apiRoute } from "@/app/_server/api-route";
import { testWebhook } from "@/lib/server/notifications/manage-webhook";

export const POST = apiRoute(testWebhook, 202);
