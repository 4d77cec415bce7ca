"use server";

import { publicAction, serverAction } from "@/app/_server/server-action";
import { signOut } from "@/app/_server/session";
import { decideAction, resolveAction } from "@/lib/server/actions/decide";

export const decide = serverAction(decideAction);
export const resolve = serverAction(resolveAction);
export const leave = publicAction<void, void>(signOut);
