import type { Actor } from "@/lib/domain/people";
import { db } from "@/lib/infra/database";
import { auth } from "./auth";
import { isAdminToken, TOKEN_ADMIN } from "./token-admin";

export const ACTOR_FIELDS = { id: true, name: true, email: true, role: true } as const;

export function bearerToken(headers: Headers): string | undefined {
  return /^Bearer +(\S+)$/i.exec(headers.get("authorization") ?? "")?.[1];
}

/** The one way from a request to a person: by bearer token if there is one, or else by session cookie. */
export async function resolveActor(headers: Headers): Promise<Actor | null> {
  const token = bearerToken(headers);
  if (token) return isAdminToken(token) ? TOKEN_ADMIN : null;
  const session = await auth().api.getSession({ headers });
  if (!session) return null;
  return db().user.findFirst({ where: { id: session.user.id, deactivatedAt: null }, select: ACTOR_FIELDS });
}
