import { apiRoute, listRoute } from "@/app/_server/api-route";
import { createWebhook, listWebhooks } from "@/lib/server/notifications/webhooks";

export const GET = listRoute(listWebhooks);
export const POST = apiRoute(createWebhook, 201);
