import { AppError } from "@/lib/domain/errors";
import { isId } from "@/lib/domain/id";
import type { Actor } from "@/lib/domain/people";
import { db } from "@/lib/infra/database";

export async function deleteMemory(actor: Actor, { memoryId: id }: { memoryId: string }): Promise<void> {
  const deleted = isId(id) && (await db().memory.deleteMany({ where: { ownerId: actor.id, id } })).count > 0;
  if (!deleted) throw new AppError("not_found", "There is no such memory.");
}
