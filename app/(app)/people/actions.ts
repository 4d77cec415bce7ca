"use server";

import { serverAction } from "@/app/_server/server-action";
import { createInvite } from "@/lib/server/users/create-invite";

export const invite = serverAction(createInvite);
