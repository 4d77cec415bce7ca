import { AWAITS_PERSON } from "@/lib/domain/action";
import type { Actor } from "@/lib/domain/people";
import { db } from "@/lib/infra/database";
import { readableActions } from "./find-action";

export function countWaiting(actor: Actor): Promise<number> {
  return db().action.count({ where: { ...readableActions(actor), status: { in: AWAITS_PERSON } } });
}
