import { z } from "zod";
import { parseInput } from "@/lib/domain/errors";
import { type Actor, requirePermission, type TokenView } from "@/lib/domain/people";
import { db } from "@/lib/infra/database";

export const listTokensSchema = z.object({ scope: z.enum(["mine", "all"]).default("mine") });

export async function listTokens(
  actor: Actor,
  input: z.input<typeof listTokensSchema> = {},
): Promise<TokenView[]> {
  const { scope } = parseInput(listTokensSchema, input);
  if (scope === "all") requirePermission(actor, "readPeople");
  const rows = await db().apiToken.findMany({
    where: scope === "all" ? {} : { userId: actor.id },
    include: { user: { select: { id: true, name: true } } },
    orderBy: [{ createdAt: "desc" }, { id: "asc" }],
  });
  return rows.map(({ id, name, hint, user, createdAt, lastUsedAt, expiresAt }) => ({
    ...{ id, name, hint, owner: user },
    createdAt: createdAt.toISOString(),
    lastUsedAt: lastUsedAt?.toISOString() ?? null,
    expiresAt: expiresAt?.toISOString() ?? null,
  }));
}
