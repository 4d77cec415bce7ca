"use server";

import { publicAction, serverAction, signOut } from "@/app/_server/server-action";
import { decideAction, resolveAction } from "@/lib/server/actions/decide";

export const decide = serverAction(decideAction);
export const resolve = serverAction(resolveAction);
export const leave = publicAction<void, void>(signOut);
