import { AppError } from "@/lib/domain/errors";
import { type Actor, type OneTimeLink, requirePermission } from "@/lib/domain/people";
import { transaction } from "@/lib/infra/database";
import { newSecret, sha256 } from "@/lib/infra/hash";
import { settings } from "@/lib/infra/settings";
import { appendAudit } from "../audit/append-audit";
import { about, lockPerson } from "./find-person";

const VALID_MS = 24 * 60 * 60 * 1000;

/** Replaces any earlier link of the person's. The command line, which has no actor, calls this directly. */
export function issuePasswordReset(personId: string, origin: string, actor?: Actor): Promise<OneTimeLink> {
  return transaction(async (tx) => {
    const person = await lockPerson(tx, personId);
    if (!person.active)
      throw new AppError("conflict", `${person.name} is deactivated. Reactivate them first.`);
    const token = newSecret();
    const link = { tokenHash: sha256(token), expiresAt: new Date(Date.now() + VALID_MS) };
    const userId = person.id;
    await tx.passwordReset.upsert({ where: { userId }, create: { userId, ...link }, update: link });
    await appendAudit(tx, { type: "person.reset_issued", actor, details: about(person) });
    return { url: `${origin}/reset/${token}`, expiresAt: link.expiresAt.toISOString() };
  });
}

export async function createPasswordReset(actor: Actor, input: { personId: string }): Promise<OneTimeLink> {
  requirePermission(actor, "managePeople");
  return issuePasswordReset(input.personId, settings.get().origin, actor);
}
