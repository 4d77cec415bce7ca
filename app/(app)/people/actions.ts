"use server";

import { serverAction } from "@/app/_server/server-action";
import { createInvite } from "@/lib/server/users/create-invite";
import { createPasswordReset } from "@/lib/server/users/create-password-reset";
import { updatePerson } from "@/lib/server/users/update-person";
import { withdrawInvite } from "@/lib/server/users/withdraw-invite";

export const invite = serverAction(createInvite);
export const withdraw = serverAction(withdrawInvite);
export const update = serverAction(updatePerson);
export const resetLink = serverAction(createPasswordReset);
