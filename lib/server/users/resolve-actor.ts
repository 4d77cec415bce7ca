import type { Actor } from "@/lib/domain/people";
import { db } from "@/lib/infra/database";
import { sha256 } from "@/lib/infra/hash";
import { ACTOR_FIELDS } from "./actor-fields";
import { auth } from "./auth";
import { isAdminToken, TOKEN_ADMIN } from "./token-admin";

export function bearerToken(headers: Headers): string | undefined {
  return /^Bearer +(\S+)$/i.exec(headers.get("authorization") ?? "")?.[1];
}

const USE_NOTED_EVERY_MS = 60_000;

async function ownerOfToken(token: string): Promise<Actor | null> {
  const now = new Date();
  const row = await db().apiToken.findFirst({
    where: { tokenHash: sha256(token), user: { deactivatedAt: null } },
    include: { user: { select: ACTOR_FIELDS } },
  });
  if (!row || (row.expiresAt && row.expiresAt <= now)) return null;
  if (now.getTime() - (row.lastUsedAt?.getTime() ?? 0) > USE_NOTED_EVERY_MS) {
    await db().apiToken.updateMany({ where: { id: row.id }, data: { lastUsedAt: now } });
  }
  return row.user;
}

/** The one way from a request to a person: by bearer token if there is one, or else by session cookie. */
export async function resolveActor(headers: Headers): Promise<Actor | null> {
  const token = bearerToken(headers);
  if (token) return isAdminToken(token) ? TOKEN_ADMIN : ownerOfToken(token);
  const session = await auth().api.getSession({ headers });
  if (!session) return null;
  return db().user.findFirst({ where: { id: session.user.id, deactivatedAt: null }, select: ACTOR_FIELDS });
}
