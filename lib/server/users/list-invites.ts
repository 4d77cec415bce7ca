import { type Actor, type InviteView, requirePermission } from "@/lib/domain/people";
import { db } from "@/lib/infra/database";

/** Those that can still be used, newest first. */
export async function listInvites(actor: Actor): Promise<InviteView[]> {
  requirePermission(actor, "readPeople");
  const rows = await db().invite.findMany({
    where: { invitedById: { not: null }, expiresAt: { gt: new Date() } },
    orderBy: { expiresAt: "desc" },
  });
  return rows.map(({ tokenHash: id, role, email, expiresAt }) => ({
    id,
    role,
    email,
    expiresAt: expiresAt.toISOString(),
  }));
}
