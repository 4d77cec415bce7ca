import { z } from "zod";
import { AppError, parseInput } from "@/lib/domain/errors";
import { type Actor, type OneTimeLink, ROLES, type Role, requirePermission } from "@/lib/domain/people";
import { db, type Transaction, transaction } from "@/lib/infra/database";
import { newSecret, sha256 } from "@/lib/infra/hash";
import { settings } from "@/lib/infra/settings";
import { appendAudit } from "../audit/append-audit";
import { emailSchema } from "./credentials";

const VALID_MS = 7 * 24 * 60 * 60 * 1000;

export const createInviteSchema = z.object({ role: z.enum(ROLES), email: emailSchema.optional() });

async function insertInvite(
  tx: Transaction,
  invite: { role: Role; email?: string; invitedById?: string },
): Promise<OneTimeLink> {
  const token = newSecret();
  const expiresAt = new Date(Date.now() + VALID_MS);
  await tx.invite.create({ data: { ...invite, tokenHash: sha256(token), expiresAt } });
  return { url: `${settings.get().origin}/invite/${token}`, expiresAt: expiresAt.toISOString() };
}

/** A new invitation for an address replaces any earlier one. */
export async function createInvite(
  actor: Actor,
  input: z.input<typeof createInviteSchema>,
): Promise<OneTimeLink> {
  requirePermission(actor, "managePeople");
  const { role, email } = parseInput(createInviteSchema, input);
  return transaction(async (tx) => {
    if (email && (await tx.user.count({ where: { email } })) > 0) {
      const message = "Someone already has this email address.";
      throw new AppError("conflict", message, [{ path: ["email"], message }]);
    }
    if (email) await tx.invite.deleteMany({ where: { email } });
    const link = await insertInvite(tx, { role, email, invitedById: actor.id });
    await appendAudit(tx, { type: "person.invited", actor, details: { role, email: email ?? null } });
    return link;
  });
}

/** For the launcher to print. All such links stop working once there is an admin. */
export function createFirstAdminInvite(): Promise<OneTimeLink> {
  return insertInvite(db(), { role: "admin" });
}
