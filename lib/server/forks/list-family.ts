import type { Actor } from "@/lib/domain/people";
import type { Branch } from "@/lib/domain/timeline";
import { db } from "@/lib/infra/database";
import { lineageOf } from "../steps/lineage";
import { findThread } from "../threads/find-thread";
import { readableThreads } from "../threads/list-threads";
import { threadViews } from "../threads/thread-views";

/** The thread's relatives that the actor may read, itself included, each followed by its forks. */
export async function listFamily(actor: Actor, input: { threadId: string }): Promise<Branch[]> {
  const { familyId } = await findThread(actor, input.threadId);
  const rows = await db().thread.findMany({
    where: { familyId, ...readableThreads(actor) },
    select: { id: true, parentId: true, lineage: true, clock: true },
    orderBy: { createdAt: "asc" },
  });
  const views = new Map(
    (
      await threadViews(
        actor,
        rows.map(({ id }) => id),
      )
    ).map((view) => [view.id, view]),
  );
  const branches = rows.flatMap((row): Branch[] => {
    const thread = views.get(row.id);
    // It hangs from the nearest ancestor that can be shown. One that replaced the first message inherits nothing.
    const source = lineageOf(row).findLast(({ threadId }) => views.has(threadId));
    const parentId = source?.threadId ?? (row.parentId && views.has(row.parentId) ? row.parentId : null);
    return thread ? [{ thread, parentId, from: source?.upTo ?? 0, to: row.clock }] : [];
  });
  // Later forks first, so that no line of the graph crosses another.
  const under = (parentId: string | null): Branch[] =>
    branches
      .filter((branch) => branch.parentId === parentId)
      .sort((a, b) => b.from - a.from)
      .flatMap((branch) => [branch, ...under(branch.thread.id)]);
  return under(null);
}
