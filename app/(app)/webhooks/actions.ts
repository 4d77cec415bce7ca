"use server";

import { serverAction } from "@/app/_server/server-action";
import { createWebhook } from "@/lib/server/notifications/create-webhook";
import { removeWebhook, retryWebhook, testWebhook } from "@/lib/server/notifications/manage-webhook";

export const addHook = serverAction(createWebhook);
export const sendTest = serverAction(testWebhook);
export const retryNow = serverAction(retryWebhook);
export const removeHook = serverAction(removeWebhook);
