import { db } from "@/lib/infra/database";

const daysAgo = (days: number): Date => new Date(Date.now() - days * 24 * 60 * 60 * 1000);

/** Removes rows that nothing will read again. */
export async function forgetExpired(): Promise<void> {
  const expired = { where: { expiresAt: { lt: new Date() } } };
  await db().idempotencyKey.deleteMany(expired);
  await db().passwordAttempts.deleteMany(expired);
  await db().passwordReset.deleteMany(expired);
  await db().invite.deleteMany(expired);
  await db().session.deleteMany(expired);
  await db().verification.deleteMany(expired);
  await db().delivery.deleteMany({ where: { createdAt: { lt: daysAgo(30) }, dueAt: null } });
  await db().shownPreview.deleteMany({
    where: { OR: [{ action: { status: { not: "pending" } } }, { shownAt: { lt: daysAgo(7) } }] },
  });
}
