import { hashPassword, verifyPassword } from "better-auth/crypto";
import { z } from "zod";
import { AppError, parseInput } from "@/lib/domain/errors";
import { type Actor, type OneTimeLink, requirePermission } from "@/lib/domain/people";
import { db, type Transaction, transaction } from "@/lib/infra/database";
import { newSecret, sha256 } from "@/lib/infra/hash";
import { settings } from "@/lib/infra/settings";
import { appendAudit } from "../audit/append-audit";
import {
  endSessions,
  forgetAttempts,
  limitAttempts,
  passwordOf,
  passwordSchema,
  storePassword,
} from "./credentials";
import { ACTOR_FIELDS, about, lockPerson } from "./people";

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

const resetPasswordSchema = z.object({ token: z.string(), password: passwordSchema });
const changePasswordSchema = z.object({ current: z.string().max(1024), password: passwordSchema });

async function replacePassword(tx: Transaction, actor: Actor, hash: string, by: string): Promise<void> {
  await storePassword(tx, actor.id, hash);
  await endSessions(tx, actor.id);
  await forgetAttempts(tx, actor.email);
  await appendAudit(tx, { type: "person.password_set", actor, details: { by } });
}

/** Whose password the link sets. Null if it is wrong, used or too old. */
export async function readPasswordReset(token: string): Promise<Actor | null> {
  const where = { tokenHash: sha256(token), expiresAt: { gt: new Date() } };
  const link = await db().passwordReset.findFirst({ where });
  return link && db().user.findUnique({ where: { id: link.userId }, select: ACTOR_FIELDS });
}

export async function resetPassword(input: z.input<typeof resetPasswordSchema>): Promise<Actor> {
  const { token, password } = parseInput(resetPasswordSchema, input);
  const spent = new AppError(
    "not_found",
    "This link has been used or has expired. Ask an admin for a new one.",
  );
  const actor = await readPasswordReset(token);
  if (!actor) throw spent;
  const hash = await hashPassword(password);
  await transaction(async (tx) => {
    await lockPerson(tx, actor.id);
    const { count } = await tx.passwordReset.deleteMany({ where: { tokenHash: sha256(token) } });
    if (count === 0) throw spent;
    await replacePassword(tx, actor, hash, "reset link");
  });
  return actor;
}

export async function hasPassword(actor: Actor): Promise<boolean> {
  return (await db().account.count({ where: passwordOf(actor.id) })) > 0;
}

/** Ends all of the person's sessions, the current one too. */
export async function changePassword(
  actor: Actor,
  input: z.input<typeof changePasswordSchema>,
): Promise<void> {
  const { current, password } = parseInput(changePasswordSchema, input);
  await limitAttempts(actor.email, actor.id, async () => {
    const stored = (await db().account.findFirst({ where: passwordOf(actor.id) }))?.password;
    if (stored && (await verifyPassword({ hash: stored, password: current }))) return;
    const message = "That is not your current password.";
    throw new AppError("invalid", message, [{ path: ["current"], message }]);
  });
  const hash = await hashPassword(password);
  await transaction(async (tx) => {
    await lockPerson(tx, actor.id);
    await replacePassword(tx, actor, hash, "old password");
  });
}
