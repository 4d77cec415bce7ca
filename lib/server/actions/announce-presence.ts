import { z } from "zod";
import { AppError, parseInput } from "@/lib/domain/errors";
import { isId } from "@/lib/domain/id";
import type { Actor } from "@/lib/domain/people";
import { PRESENCE_STATES } from "@/lib/domain/review";
import { db } from "@/lib/infra/database";
import { publish } from "@/lib/infra/events";
import { readableActions } from "./find-action";

export const announcePresenceSchema = z.object({ state: z.enum(PRESENCE_STATES) });

/** Tells the others who may read an action that the actor has it open, or no longer has. Nothing is stored. */
export async function announcePresence(
  actor: Actor,
  { actionId, ...input }: z.input<typeof announcePresenceSchema> & { actionId: string },
): Promise<void> {
  const { state } = parseInput(announcePresenceSchema, input);
  const row =
    isId(actionId) &&
    (await db().action.findFirst({
      select: { threadId: true, ownerId: true },
      where: { id: actionId, ...readableActions(actor) },
    }));
  if (!row) throw new AppError("not_found", "There is no such action.");
  const person = { id: actor.id, name: actor.name };
  await publish(db(), {
    type: "live",
    event: { type: "presence", threadId: row.threadId, actionId, person, state },
    audience: { ownerId: row.ownerId, hasActions: true },
  });
}
