import type { DecisionSubject, Terms } from "@/lib/domain/action";
import { AppError } from "@/lib/domain/errors";
import { isId } from "@/lib/domain/id";
import { fromJsonText, type JsonObject } from "@/lib/domain/json";
import { type Actor, can } from "@/lib/domain/people";
import type { Transaction } from "@/lib/infra/database";
import type { Action, Prisma } from "@/lib/infra/generated/client";

const person = { select: { id: true, name: true } } as const;

export const ACTION_ROW = {
  omit: { stored: true, files: true },
  include: {
    requester: person,
    thread: { select: { ownerId: true, stoppedAt: true } },
    decisions: { include: { user: person }, orderBy: { id: "asc" } },
  },
} as const satisfies Prisma.ActionDefaultArgs;

export type ActionRow = Prisma.ActionGetPayload<typeof ACTION_ROW>;

export function readableActions(actor: Actor): Prisma.ActionWhereInput {
  return can(actor, "readAllActions") ? {} : { thread: { ownerId: actor.id } };
}

/** An action that the actor may not read is not found. */
export async function findAction(client: Transaction, actor: Actor, id: unknown): Promise<ActionRow> {
  const where = readableActions(actor);
  const row = isId(id) && (await client.action.findFirst({ ...ACTION_ROW, where: { id, ...where } }));
  if (!row) throw new AppError("not_found", "There is no such action.");
  return row;
}

export function currentArgs(row: Pick<Action, "editedArgs" | "proposedArgs">): JsonObject {
  return fromJsonText<JsonObject>(row.editedArgs ?? row.proposedArgs);
}

export function subjectOf(row: ActionRow): DecisionSubject {
  const { kind, terms, thread, requesterId } = row;
  return { kind, terms: terms as Terms, ownerId: thread.ownerId, requesterId };
}
