import { type Actor, requirePermission } from "@/lib/domain/people";
import { db } from "@/lib/infra/database";
import { ACTOR_FIELDS } from "./resolve-actor";
import { TOKEN_ADMIN } from "./token-admin";

export async function listPeople(actor: Actor): Promise<Actor[]> {
  requirePermission(actor, "readPeople");
  return db().user.findMany({
    where: { id: { not: TOKEN_ADMIN.id } },
    select: ACTOR_FIELDS,
    orderBy: { name: "asc" },
  });
}
