import type { ActionView } from "@/lib/domain/action";
import type { Actor } from "@/lib/domain/people";
import { db } from "@/lib/infra/database";
import { findAction } from "./action-rows";
import { toActionView } from "./action-views";

export async function getAction(actor: Actor, input: { actionId: string }): Promise<ActionView> {
  return toActionView(actor, await findAction(db(), actor, input.actionId));
}
