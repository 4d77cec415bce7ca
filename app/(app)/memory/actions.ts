"use server";

import { serverAction } from "@/app/_server/server-action";
import { deleteMemory } from "@/lib/server/memories/delete-memory";

export const forget = serverAction(deleteMemory);
