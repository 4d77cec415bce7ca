import { db } from "@/lib/infra/database";

const DELIVERIES_KEPT_MS = 30 * 24 * 60 * 60 * 1000;

/** Removes rows that nothing will read again. */
export async function forgetExpired(): Promise<void> {
  const expired = { where: { expiresAt: { lt: new Date() } } };
  await db().idempotencyKey.deleteMany(expired);
  await db().passwordAttempts.deleteMany(expired);
  await db().passwordReset.deleteMany(expired);
  await db().invite.deleteMany(expired);
  await db().session.deleteMany(expired);
  await db().verification.deleteMany(expired);
  const createdAt = { lt: new Date(Date.now() - DELIVERIES_KEPT_MS) };
  await db().delivery.deleteMany({ where: { createdAt, dueAt: null } });
}
