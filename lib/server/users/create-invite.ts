import { randomBytes } from "node:crypto";
import { z } from "zod";
import { parseInput } from "@/lib/domain/errors";
import { type Actor, ROLES, type Role, requirePermission } from "@/lib/domain/people";
import { db, type Transaction, transaction } from "@/lib/infra/database";
import { sha256 } from "@/lib/infra/hash";
import { settings } from "@/lib/infra/settings";
import { appendAudit } from "../audit/append-audit";

const VALID_MS = 7 * 24 * 60 * 60 * 1000;

export const createInviteSchema = z.object({ role: z.enum(ROLES) });

export type InviteLink = { url: string; expiresAt: string };

async function insertInvite(tx: Transaction, role: Role, invitedById: string | null): Promise<InviteLink> {
  const token = randomBytes(24).toString("hex");
  const expiresAt = new Date(Date.now() + VALID_MS);
  await tx.invite.create({ data: { tokenHash: sha256(token), role, invitedById, expiresAt } });
  return { url: `${settings.get().origin}/invite/${token}`, expiresAt: expiresAt.toISOString() };
}

export async function createInvite(
  actor: Actor,
  input: z.input<typeof createInviteSchema>,
): Promise<InviteLink> {
  requirePermission(actor, "managePeople");
  const { role } = parseInput(createInviteSchema, input);
  return transaction(async (tx) => {
    const link = await insertInvite(tx, role, actor.id);
    await appendAudit(tx, { type: "person.invited", actor, details: { role } });
    return link;
  });
}

/** For the launcher to print. All such links stop working once there is an admin. */
export function createFirstAdminInvite(): Promise<InviteLink> {
  return insertInvite(db(), "admin", null);
}
