import type { ActionView } from "@/lib/domain/action";
import type { Actor } from "@/lib/domain/people";
import { actionView } from "./action-views";
import { findAction } from "./find-action";

export async function getAction(actor: Actor, input: { actionId: string }): Promise<ActionView> {
  return actionView(actor, await findAction(actor, input.actionId));
}
