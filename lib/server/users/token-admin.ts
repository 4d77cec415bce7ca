import type { Actor } from "@/lib/domain/people";
import { db } from "@/lib/infra/database";
import { isSameSecret } from "@/lib/infra/hash";
import { settings } from "@/lib/infra/settings";

/** Who acts when a request carries COUNTERSIGN_ADMIN_TOKEN. It has no password and cannot sign in. */
export const TOKEN_ADMIN: Actor = {
  id: "admin-token",
  name: "Admin token",
  email: "admin-token@countersign.invalid",
  role: "admin",
};

export function isAdminToken(token: string): boolean {
  return isSameSecret(token, settings.get().adminToken);
}

export async function ensureTokenAdmin(): Promise<void> {
  await db().user.createMany({ data: TOKEN_ADMIN, skipDuplicates: true });
}
