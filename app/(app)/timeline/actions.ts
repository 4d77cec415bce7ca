"use server";

import { serverAction } from "@/app/_server/server-action";
import { forkThread } from "@/lib/server/threads/fork-thread";

export const fork = serverAction(forkThread);
