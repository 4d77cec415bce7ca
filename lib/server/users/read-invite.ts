import type { Role } from "@/lib/domain/people";
import { db } from "@/lib/infra/database";
import { sha256 } from "@/lib/infra/hash";

/** Null if the link is wrong, used or too old. `first` marks the link that creates the first admin. */
export async function readInvite(
  token: string,
): Promise<{ role: Role; email: string | null; first: boolean } | null> {
  const invite = await db().invite.findFirst({
    where: { tokenHash: sha256(token), expiresAt: { gt: new Date() } },
  });
  return invite && { role: invite.role, email: invite.email, first: invite.invitedById === null };
}
