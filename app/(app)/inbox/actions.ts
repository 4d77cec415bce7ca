"use server";

import { serverAction } from "@/app/_server/server-action";
import { decideActions } from "@/lib/server/actions/decide-actions";
import { getBulkItems } from "@/lib/server/actions/get-bulk-items";

export const readMany = serverAction(getBulkItems);
export const decideMany = serverAction(decideActions);
