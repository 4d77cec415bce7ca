import { AppError } from "@/lib/domain/errors";
import { plural } from "@/lib/domain/text";
import { db, type Transaction } from "@/lib/infra/database";
import { sha256, shortHash } from "@/lib/infra/hash";

const WINDOW_MINUTES = 15;

/** Wrong passwords in one window. The first is low, and does not let a stranger lock the owner out. */
const MOST = { accountAtAddress: 10, address: 100, account: 100 };

const accountKey = (email: string): string => sha256(email.toLowerCase());

async function takeAttempt(key: string, most: number): Promise<void> {
  const [{ count, minutes }] = await db().$queryRaw<[{ count: number; minutes: number }]>`
    INSERT INTO password_attempts AS a (key, count, "expiresAt")
    VALUES (${key}, 1, now() + make_interval(mins => ${WINDOW_MINUTES}))
    ON CONFLICT (key) DO UPDATE SET
      count = CASE WHEN a."expiresAt" > now() THEN a.count + 1 ELSE 1 END,
      "expiresAt" = CASE WHEN a."expiresAt" > now() THEN a."expiresAt" ELSE excluded."expiresAt" END
    RETURNING count, round(extract(epoch FROM "expiresAt" - now()) / 60)::int AS minutes`;
  if (count <= most) return;
  throw new AppError(
    "too_many",
    `Too many wrong passwords. Try again in ${plural(Math.max(1, minutes), "minute")}, or ask an admin for a reset link.`,
  );
}

/** Counts the attempt before `check` runs, so that guesses sent together are limited too. */
export async function limitAttempts<T>(email: string, address: string, check: () => Promise<T>): Promise<T> {
  const [account, place] = [accountKey(email), shortHash(address)];
  await takeAttempt(`${account} ${place}`, MOST.accountAtAddress);
  await takeAttempt(place, MOST.address);
  await takeAttempt(account, MOST.account);
  const result = await check();
  await db().passwordAttempts.deleteMany({ where: { key: `${account} ${place}` } });
  for (const key of [place, account]) {
    await db().passwordAttempts.updateMany({ where: { key }, data: { count: { decrement: 1 } } });
  }
  return result;
}

export async function forgetAttempts(tx: Transaction, email: string): Promise<void> {
  await tx.passwordAttempts.deleteMany({ where: { key: { startsWith: accountKey(email) } } });
}
