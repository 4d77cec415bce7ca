import { DECISION_PHRASES } from "@/lib/domain/action";
import { AppError } from "@/lib/domain/errors";
import { fromOptionalJsonText } from "@/lib/domain/json";
import type { ActionRow } from "./action-rows";

/** Tells a person who came too late what happened instead. */
export function alreadySettled(row: ActionRow): AppError {
  const last = row.decisions.at(-1);
  const say = (message: string): AppError => new AppError("conflict", message);
  if (row.status === "expired") return say("This action has expired.");
  if (row.status === "cancelled") {
    return say(`This action was cancelled. ${fromOptionalJsonText<string>(row.outcome) ?? ""}`.trim());
  }
  if (!last) return say("The rule let this call through without a decision.");
  return say(`${last.user.name} already ${DECISION_PHRASES[last.type]} this.`);
}
