import { db, type Transaction } from "@/lib/infra/database";
import { TOKEN_ADMIN } from "./token-admin";

export async function needsFirstAdmin(client: Transaction = db()): Promise<boolean> {
  return (await client.user.count({ where: { role: "admin", id: { not: TOKEN_ADMIN.id } } })) === 0;
}
