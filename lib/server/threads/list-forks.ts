import type { Actor } from "@/lib/domain/people";
import type { ThreadView } from "@/lib/domain/thread";
import { db } from "@/lib/infra/database";
import { findThread } from "./find-thread";
import { readableThreads } from "./list-threads";
import { threadViews } from "./thread-views";

/** The thread's own forks that the actor may read, oldest first. */
export async function listForks(actor: Actor, input: { threadId: string }): Promise<ThreadView[]> {
  const { id, familyId } = await findThread(actor, input.threadId);
  const forks = await db().thread.findMany({
    where: { familyId, parentId: id, ...readableThreads(actor) },
    select: { id: true },
    orderBy: { createdAt: "asc" },
  });
  const ids = forks.map((fork) => fork.id);
  return threadViews(actor, ids);
}
