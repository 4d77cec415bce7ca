import { AppError } from "@/lib/domain/errors";
import { isId } from "@/lib/domain/id";
import { type Actor, can } from "@/lib/domain/people";
import { db } from "@/lib/infra/database";
import type { Prisma } from "@/lib/infra/generated/client";
import { ACTION_ROW, type ActionRow } from "../ledger/action-row";

export function readableActions(actor: Actor): Prisma.ActionWhereInput {
  return can(actor, "readAllActions") ? {} : { ownerId: actor.id };
}

/** An action that the actor may not read is not found. */
export async function findAction(actor: Actor, id: unknown): Promise<ActionRow> {
  const where = readableActions(actor);
  const row = isId(id) && (await db().action.findFirst({ ...ACTION_ROW, where: { id, ...where } }));
  if (!row) throw new AppError("not_found", "There is no such action.");
  return row;
}
