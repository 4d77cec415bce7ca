import { hashPassword } from "better-auth/crypto";
import { z } from "zod";
import { AppError, parseInput } from "@/lib/domain/errors";
import type { Actor } from "@/lib/domain/people";
import { oneLine } from "@/lib/domain/text";
import { transaction } from "@/lib/infra/database";
import { newId, sha256 } from "@/lib/infra/hash";
import { appendAudit } from "../audit/append-audit";
import { emailSchema, passwordSchema, storePassword } from "./credentials";
import { readInvite } from "./read-invite";
import { TOKEN_ADMIN } from "./token-admin";

const acceptInviteSchema = z.object({
  token: z.string(),
  name: z
    .string()
    .trim()
    .min(1, "Give your name")
    .max(100, "Use at most 100 characters")
    .transform((name) => oneLine(name, 100)),
  email: emailSchema,
  password: passwordSchema,
});

const spent = (): AppError =>
  new AppError("not_found", "This link has been used or has expired. Ask an admin for a new one.");

/** Creates the person. A refusal leaves the link usable. */
export async function acceptInvite(input: z.input<typeof acceptInviteSchema>): Promise<Actor> {
  const { token, name, email, password } = parseInput(acceptInviteSchema, input);
  const invite = await readInvite(token);
  if (!invite) throw spent();
  if (invite.email && invite.email !== email) {
    const message = `This link is for ${invite.email}.`;
    throw new AppError("invalid", message, [{ path: ["email"], message }]);
  }
  // An admin or the operator stands behind these addresses. Any other is only what the person typed.
  const emailVerified = invite.first || invite.email !== null;
  const passwordHash = await hashPassword(password);
  const actor: Actor = { id: newId(), name, email, role: invite.role };
  await transaction(async (tx) => {
    const tokenHash = sha256(token);
    const used = await tx.$queryRaw<{ tokenHash: string; invitedById: string | null }[]>`
      DELETE FROM invites WHERE "tokenHash" = ${tokenHash} OR (${invite.first} AND "invitedById" IS NULL)
      RETURNING "tokenHash", "invitedById"`;
    const mine = used.find((row) => row.tokenHash === tokenHash);
    if (!mine) throw spent();
    const created =
      email !== TOKEN_ADMIN.email &&
      (await tx.user.createMany({ data: { ...actor, emailVerified }, skipDuplicates: true }));
    if (!created || created.count === 0) {
      const message = "Someone already has this email address. Sign in, or use another.";
      throw new AppError("conflict", message, [{ path: ["email"], message }]);
    }
    await storePassword(tx, actor.id, passwordHash);
    await appendAudit(tx, {
      type: "person.joined",
      actor,
      details: { role: actor.role, invitedById: mine.invitedById },
    });
  });
  return actor;
}
