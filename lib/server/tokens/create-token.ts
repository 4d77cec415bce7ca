import { z } from "zod";
import { AppError, parseInput } from "@/lib/domain/errors";
import { LIMITS } from "@/lib/domain/limits";
import type { Actor } from "@/lib/domain/people";
import { oneLine } from "@/lib/domain/text";
import { transaction } from "@/lib/infra/database";
import { newId, newSecret, sha256 } from "@/lib/infra/hash";
import { appendAudit } from "../audit/append-audit";
import { lockPerson } from "../users/find-person";

const DAY_MS = 24 * 60 * 60 * 1000;

const createTokenSchema = z.object({
  name: z.string().trim().min(1, "Say what it is for").max(100, "Use at most 100 characters"),
  /** Without it, the token lasts until it is revoked. */
  days: z.number().int().min(1).max(3650).optional(),
});

/** The only time that the token is known: what is stored is its hash. */
export async function createToken(
  actor: Actor,
  input: z.input<typeof createTokenSchema>,
): Promise<{ id: string; token: string }> {
  const given = parseInput(createTokenSchema, input);
  const [id, token, name] = [newId(), `cst_${newSecret()}`, oneLine(given.name, 100)];
  const expiresAt = given.days ? new Date(Date.now() + given.days * DAY_MS) : null;
  await transaction(async (tx) => {
    const { id: userId, active } = await lockPerson(tx, actor.id);
    if (!active) throw new AppError("unauthenticated", "This account is deactivated.");
    if ((await tx.apiToken.count({ where: { userId } })) >= LIMITS.tokensPerPerson) {
      throw new AppError("too_many", `A person may have ${LIMITS.tokensPerPerson} tokens. Revoke one first.`);
    }
    await tx.apiToken.createMany({
      data: { id, userId, name, expiresAt, tokenHash: sha256(token), hint: token.slice(-4) },
    });
    const details = { tokenId: id, name, expiresAt: expiresAt?.toISOString() ?? null };
    await appendAudit(tx, { type: "token.created", actor, details });
  });
  return { id, token };
}
