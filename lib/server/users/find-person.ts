import { AppError } from "@/lib/domain/errors";
import { isId } from "@/lib/domain/id";
import type { PersonView } from "@/lib/domain/people";
import type { Transaction } from "@/lib/infra/database";
import type { User } from "@/lib/infra/generated/client";
import { TOKEN_ADMIN } from "./token-admin";

export function toPersonView({ id, name, email, role, deactivatedAt, createdAt }: User): PersonView {
  return { id, name, email, role, active: deactivatedAt === null, createdAt: createdAt.toISOString() };
}

/** Locks the person's row, so that nothing is issued to them while they are being deactivated. */
export async function lockPerson(tx: Transaction, id: unknown): Promise<PersonView> {
  const [row] =
    isId(id) && id !== TOKEN_ADMIN.id
      ? await tx.$queryRaw<User[]>`SELECT * FROM users WHERE id = ${id} FOR NO KEY UPDATE`
      : [];
  if (!row) throw new AppError("not_found", "There is no such person.");
  return toPersonView(row);
}

/** How the audit trail names the person whom a change is about. */
export function about({ id, name, email }: PersonView): {
  person: { id: string; name: string; email: string };
} {
  return { person: { id, name, email } };
}
