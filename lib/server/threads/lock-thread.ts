import { AppError } from "@/lib/domain/errors";
import { isId } from "@/lib/domain/id";
import { type Actor, canReadThread, canSteerThread, requirePermission } from "@/lib/domain/people";
import { plural } from "@/lib/domain/text";
import { db, type Transaction } from "@/lib/infra/database";
import type { Prisma, Thread } from "@/lib/infra/generated/client";
import { enqueue } from "@/lib/infra/queue";
import { settings } from "@/lib/infra/settings";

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

/** Gives a locked thread work to do. From this commit on its status is `running`. */
export async function wakeThread(
  tx: Transaction,
  thread: Pick<Thread, "id" | "dueAt">,
  changes: Prisma.ThreadUpdateManyMutationInput = {},
): Promise<void> {
  await tx.thread.updateMany({
    where: { id: thread.id },
    data: {
      ...changes,
      dueAt: thread.dueAt ?? new Date(),
      wakes: { increment: 1 },
      attempts: 0,
    },
  });
  await enqueue(tx, "advance", { threadId: thread.id });
}

/** Threads that wait for a person do not count. It takes no lock, so simultaneous requests may all pass. */
export async function requireRoomToRun(tx: Transaction, actor: Actor): Promise<void> {
  const { runsPerPerson } = settings.get();
  const running = await tx.thread.count({ where: { requesterId: actor.id, dueAt: { not: null } } });
  if (running < runsPerPerson) return;
  throw new AppError(
    "too_many",
    `A person may have ${plural(runsPerPerson, "run")} going at once. Wait for one to end, or stop one.`,
  );
}
