"use server";

import { serverAction } from "@/app/_server/server-action";
import { createThread } from "@/lib/server/threads/create-thread";
import { retryThread } from "@/lib/server/threads/retry-thread";
import { sendMessage } from "@/lib/server/threads/send-message";
import { stopThread } from "@/lib/server/threads/stop-thread";

export const create = serverAction(createThread);
export const send = serverAction(sendMessage);
export const stop = serverAction(stopThread);
export const retry = serverAction(retryThread);
