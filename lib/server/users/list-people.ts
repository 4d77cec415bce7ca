import { type Actor, type PersonView, requirePermission } from "@/lib/domain/people";
import { db } from "@/lib/infra/database";
import { toPersonView } from "./find-person";
import { TOKEN_ADMIN } from "./token-admin";

export async function listPeople(actor: Actor): Promise<PersonView[]> {
  requirePermission(actor, "readPeople");
  const rows = await db().user.findMany({
    where: { id: { not: TOKEN_ADMIN.id } },
    orderBy: [{ name: "asc" }, { id: "asc" }],
  });
  return rows.map(toPersonView);
}
