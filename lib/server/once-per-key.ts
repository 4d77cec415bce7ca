import { setTimeout as sleep } from "node:timers/promises";
import { AppError } from "@/lib/domain/errors";
import { fromJsonText, toJsonText } from "@/lib/domain/json";
import type { Actor } from "@/lib/domain/people";
import { db, type Transaction, withFirstTransaction } from "@/lib/infra/database";
import { sha256 } from "@/lib/infra/hash";
import { seal, unseal } from "@/lib/infra/seal";

const KEPT_MS = 24 * 60 * 60 * 1000;
const MAX_KEY_LENGTH = 255;
const ANSWER_WAIT_MS = 5_000;

type Answer = { value: unknown; replayed: boolean };

/** Nothing if no request with this key has changed anything. */
async function earlierAnswer(key: string, fingerprint: string): Promise<Answer | undefined> {
  for (const deadline = Date.now() + ANSWER_WAIT_MS; Date.now() < deadline; await sleep(50)) {
    const row = await db().idempotencyKey.findUnique({ where: { key } });
    if (!row) return;
    if (row.fingerprint !== fingerprint) {
      throw new AppError("invalid", "This Idempotency-Key was used for a different request. Use a new key.");
    }
    const text = row.sealed && unseal(row.sealed, `answer ${key}`);
    if (text) return { value: fromJsonText(text), replayed: true };
  }
  throw new AppError(
    "conflict",
    "The request with this Idempotency-Key was carried out, but its answer was lost. Read the current state.",
  );
}

/**
 * Does `work` unless this person's key has already led to a change. The key commits with that change, so a
 * refusal or a crash before it leaves the key unused, and a simultaneous twin waits for it.
 */
export async function oncePerKey(
  actor: Actor,
  request: { key: string; content: string },
  work: () => Promise<unknown>,
): Promise<Answer> {
  if (request.key === "" || request.key.length > MAX_KEY_LENGTH) {
    throw new AppError("invalid", `An Idempotency-Key has 1 to ${MAX_KEY_LENGTH} characters.`);
  }
  const key = sha256(`${actor.id} ${request.key}`);
  // With the role, so that someone who has lost theirs is not handed an answer that needed it.
  const fingerprint = sha256(`${actor.role} ${request.content}`);
  const earlier = await earlierAnswer(key, fingerprint);
  if (earlier) return earlier;

  async function claim(tx: Transaction): Promise<void> {
    const data = { key, fingerprint, expiresAt: new Date(Date.now() + KEPT_MS) };
    const { count } = await tx.idempotencyKey.createMany({ data, skipDuplicates: true });
    if (count === 0) throw new AppError("conflict", "Another request has this Idempotency-Key.");
  }

  let value: unknown;
  try {
    value = await withFirstTransaction(claim, work);
  } catch (error) {
    const twin = await earlierAnswer(key, fingerprint);
    if (twin) return twin;
    throw error;
  }
  const sealed = seal(toJsonText(value), `answer ${key}`);
  await db().idempotencyKey.updateMany({ where: { key, fingerprint }, data: { sealed } });
  return { value, replayed: false };
}
