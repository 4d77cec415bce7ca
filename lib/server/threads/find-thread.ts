import { AppError } from "@/lib/domain/errors";
import { isId } from "@/lib/domain/id";
import { type Actor, canReadThread, canSteerThread, requirePermission } from "@/lib/domain/people";
import { db, type Transaction } from "@/lib/infra/database";
import type { Thread } from "@/lib/infra/generated/client";

/** A thread that the actor may not read is not found. */
function readable(actor: Actor, thread: Thread | null | undefined): Thread {
  if (thread && !thread.deletedAt && canReadThread(actor, thread)) return thread;
  throw new AppError("not_found", "There is no such thread.");
}

export async function findThread(actor: Actor, id: unknown): Promise<Thread> {
  return readable(actor, isId(id) ? await db().thread.findUnique({ where: { id } }) : null);
}

/** Every change to a thread or its actions takes this lock first, which puts them all in one order. */
export async function lockThread(tx: Transaction, id: string): Promise<Thread | undefined> {
  const [thread] = await tx.$queryRaw<Thread[]>`SELECT * FROM threads WHERE id = ${id} FOR NO KEY UPDATE`;
  return thread;
}

export async function lockThreadToSteer(tx: Transaction, actor: Actor, id: unknown): Promise<Thread> {
  requirePermission(actor, "chat");
  const thread = readable(actor, isId(id) ? await lockThread(tx, id) : null);
  if (canSteerThread(actor, thread)) return thread;
  throw new AppError("forbidden", "This is someone else's thread. Fork it to go on in one of your own.");
}
