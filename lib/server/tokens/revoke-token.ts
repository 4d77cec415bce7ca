import { AppError } from "@/lib/domain/errors";
import { isId } from "@/lib/domain/id";
import { type Actor, can } from "@/lib/domain/people";
import { transaction } from "@/lib/infra/database";
import { publish } from "@/lib/infra/events";
import { appendAudit } from "../audit/append-audit";

/** One's own token, or for an admin anyone's. */
export async function revokeToken(actor: Actor, { tokenId }: { tokenId: string }): Promise<void> {
  const where = {
    id: isId(tokenId) ? tokenId : "",
    ...(!can(actor, "managePeople") && { userId: actor.id }),
  };
  await transaction(async (tx) => {
    const token = await tx.apiToken.findFirst({
      where,
      include: { user: { select: { id: true, name: true, email: true } } },
    });
    const { count } = await tx.apiToken.deleteMany({ where });
    if (!token || count === 0) throw new AppError("not_found", "There is no such token.");
    await publish(tx, { type: "access", userId: token.userId });
    const details = { tokenId, name: token.name, person: token.user };
    await appendAudit(tx, { type: "token.revoked", actor, details });
  });
}
