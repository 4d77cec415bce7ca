"use server";

import { serverAction } from "@/app/_server/server-action";
import { decideActions } from "@/lib/server/actions/decide";

export const decideMany = serverAction(decideActions);
