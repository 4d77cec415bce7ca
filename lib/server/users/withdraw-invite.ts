import { AppError } from "@/lib/domain/errors";
import { isId } from "@/lib/domain/id";
import { type Actor, requirePermission } from "@/lib/domain/people";
import { transaction } from "@/lib/infra/database";
import { appendAudit } from "../audit/append-audit";

export async function withdrawInvite(actor: Actor, { inviteId }: { inviteId: string }): Promise<void> {
  requirePermission(actor, "managePeople");
  await transaction(async (tx) => {
    const [invite] = await tx.$queryRaw<{ role: string; email: string | null }[]>`
      DELETE FROM invites WHERE "tokenHash" = ${isId(inviteId) ? inviteId : ""} RETURNING role::text, email`;
    if (!invite) throw new AppError("not_found", "That link has been used or withdrawn already.");
    await appendAudit(tx, { type: "person.uninvited", actor, details: invite });
  });
}
