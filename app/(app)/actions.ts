"use server";

import { publicAction, serverAction } from "@/app/_server/server-action";
import { signOut } from "@/app/_server/session";
import { decideAction } from "@/lib/server/actions/decide-action";
import { resolveAction } from "@/lib/server/actions/resolve-action";

export const decide = serverAction(decideAction);
export const resolve = serverAction(resolveAction);
export const leave = publicAction<void, void>(signOut);
