import { z } from "zod";
import type { Transaction } from "@/lib/infra/database";
import { publish } from "@/lib/infra/events";
import { newId } from "@/lib/infra/hash";

export const PASSWORD_LENGTH = { min: 8, max: 128 };

export const emailSchema = z.string().trim().toLowerCase().max(254).pipe(z.email("Give an email address"));

export const passwordSchema = z
  .string()
  .min(PASSWORD_LENGTH.min, `Use at least ${PASSWORD_LENGTH.min} characters`)
  .max(PASSWORD_LENGTH.max, `Use at most ${PASSWORD_LENGTH.max} characters`);

/** The row in which better-auth looks for a person's password. */
export const passwordOf = (userId: string): { userId: string; providerId: string } => ({
  userId,
  providerId: "credential",
});

export async function storePassword(tx: Transaction, userId: string, hash: string): Promise<void> {
  await tx.account.deleteMany({ where: passwordOf(userId) });
  await tx.account.create({
    data: { ...passwordOf(userId), id: newId(), accountId: userId, password: hash },
  });
}

/** Signs the person out everywhere, closes their streams and voids any link that would set their password. */
export async function endSessions(tx: Transaction, userId: string): Promise<void> {
  await tx.session.deleteMany({ where: { userId } });
  await tx.passwordReset.deleteMany({ where: { userId } });
  await publish(tx, { type: "access", userId });
}
