import { apiRoute, listRoute } from "@/app/_server/api-route";
import { createWebhook } from "@/lib/server/notifications/create-webhook";
import { listWebhooks } from "@/lib/server/notifications/list-webhooks";

export const GET = listRoute(listWebhooks);
export const POST = apiRoute(createWebhook, 201);
