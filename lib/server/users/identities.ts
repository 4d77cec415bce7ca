import { AppError } from "@/lib/domain/errors";
import { isId } from "@/lib/domain/limits";
import { type Actor, can, type IdentityView, requirePermission } from "@/lib/domain/people";
import { db, type Transaction, transaction } from "@/lib/infra/database";
import { sha256 } from "@/lib/infra/hash";
import { appendAudit } from "../audit/append-audit";
import { endSessions } from "./credentials";
import { about, lockPerson } from "./people";

export const PROVIDER = "oidc";

/** An account at a provider. Nothing else that a provider says of a person is sure to stay theirs. */
export type Identity = { issuer: string; subject: string };

/** The `accountId` of its row. An issuer is a URL, so it has no space. */
export const keyOf = ({ issuer, subject }: Identity): string => `${issuer} ${subject}`;

function identityIn(key: string): Identity {
  const [issuer = "", ...subject] = key.split(" ");
  return { issuer, subject: subject.join(" ") };
}

/** The id comes from the identity, so two requests at once cannot give it to two people. */
export async function connectIdentity(tx: Transaction, actor: Actor, identity: Identity): Promise<void> {
  const accountId = keyOf(identity);
  await tx.account.create({
    data: { id: sha256(accountId), providerId: PROVIDER, accountId, userId: actor.id },
  });
  await appendAudit(tx, { type: "person.connected", actor, details: identity });
}

export async function listIdentities(actor: Actor, { all = false } = {}): Promise<IdentityView[]> {
  if (all) requirePermission(actor, "readPeople");
  const rows = await db().account.findMany({
    where: { providerId: PROVIDER, userId: all ? undefined : actor.id },
    include: { user: { select: { id: true, name: true } } },
    orderBy: [{ user: { name: "asc" } }, { userId: "asc" }, { createdAt: "asc" }],
  });
  return rows.map(({ id, accountId, user, createdAt }) => ({
    id,
    ...identityIn(accountId),
    owner: user,
    connectedAt: createdAt.toISOString(),
  }));
}

/** Also ends the person's sessions, since any of them may have begun with this identity. */
export async function disconnectIdentity(
  actor: Actor,
  { identityId }: { identityId: string },
): Promise<void> {
  await transaction(async (tx) => {
    const userId = can(actor, "managePeople") ? undefined : actor.id;
    const where = { id: isId(identityId) ? identityId : "", providerId: PROVIDER, userId };
    const row = await tx.account.findFirst({ where });
    if (!row) throw new AppError("not_found", "That account is not connected.");
    const person = await lockPerson(tx, row.userId);
    await tx.account.deleteMany({ where });
    if (person.id === actor.id && (await tx.account.count({ where: { userId: actor.id } })) === 0) {
      throw new AppError("conflict", "This is your only way in. Connect another account first.");
    }
    await endSessions(tx, person.id);
    const details = { ...about(person), ...identityIn(row.accountId) };
    await appendAudit(tx, { type: "person.disconnected", actor, details });
  });
}
