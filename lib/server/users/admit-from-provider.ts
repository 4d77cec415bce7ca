import type { Actor } from "@/lib/domain/people";
import { oneLine } from "@/lib/domain/text";
import { type Transaction, transaction } from "@/lib/infra/database";
import type { User } from "@/lib/infra/generated/client";
import { newId } from "@/lib/infra/hash";
import { appendAudit } from "../audit/append-audit";
import { endSessions, passwordOf } from "./credentials";

/** Whoever typed this address into an open invitation may not be its owner, so their ways in are closed. */
async function claim(tx: Transaction, user: User): Promise<void> {
  await tx.user.update({ where: { id: user.id }, data: { emailVerified: true } });
  await tx.account.deleteMany({ where: passwordOf(user.id) });
  const { count } = await tx.apiToken.deleteMany({ where: { userId: user.id } });
  await endSessions(tx, user.id);
  await appendAudit(tx, { type: "person.claimed", actor: user, details: { tokensRevoked: count } });
}

/** Readies an account for someone whose address the provider vouches for, if they may have one. */
export function admitFromProvider(email: string, name: string, isOurDomain: boolean): Promise<void> {
  return transaction(async (tx) => {
    const known = await tx.user.findUnique({ where: { email } });
    if (known) return known.emailVerified || known.deactivatedAt ? undefined : claim(tx, known);
    const invite = await tx.invite.findFirst({ where: { email, expiresAt: { gt: new Date() } } });
    const invited = invite && (await tx.invite.deleteMany({ where: { email } })).count > 0;
    if (!invited && !isOurDomain) return;
    const role = invited ? invite.role : "member";
    const actor: Actor = { id: newId(), name: oneLine(name, 100) || email, email, role };
    const data = { ...actor, emailVerified: true };
    if ((await tx.user.createMany({ data, skipDuplicates: true })).count === 0) return;
    const details = { role, invitedById: invite?.invitedById ?? null, by: "single sign-on" };
    await appendAudit(tx, { type: "person.joined", actor, details });
  });
}
