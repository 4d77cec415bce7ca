"use server";

import { serverAction } from "@/app/_server/server-action";
import { deleteMemory } from "@/lib/server/memories";

export const forget = serverAction(deleteMemory);
