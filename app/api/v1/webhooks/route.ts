import { apiRoute, listRoute } from "@/app/_server/api-route";
import { listWebhooks } from "@/lib/server/notifications/list-webhooks";
import { createWebhook } from "@/lib/server/notifications/create-webhook";

export const GET = listRoute(listWebhooks);
export const POST = apiRoute(createWebhook, 201);
