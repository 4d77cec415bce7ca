"use server";

import { serverAction } from "@/app/_server/server-action";
import { beginServerSignIn, signOutOfServer } from "@/lib/server/agents/server-sign-in";

export const signIn = serverAction(beginServerSignIn);
export const signOut = serverAction(signOutOfServer);
