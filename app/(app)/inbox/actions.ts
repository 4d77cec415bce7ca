"use server";

import { serverAction } from "@/app/_server/server-action";
import { getBulkItems } from "@/lib/server/actions/action-context";
import { decideActions } from "@/lib/server/actions/decide";

export const readMany = serverAction(getBulkItems);
export const decideMany = serverAction(decideActions);
