import type { ActionView } from "@/lib/domain/action";
import type { JsonObject } from "@/lib/domain/json";

export type ApiAction = ActionView & { args: JsonObject };

/** `args` is what an approval would approve while the action is pending, and the model's proposal afterwards. */
export function toApiAction(action: ActionView): ApiAction {
  return { ...action, args: action.status === "pending" ? action.currentArgs : action.proposedArgs };
}
