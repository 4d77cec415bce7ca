import type { Actor } from "@/lib/domain/people";
import type { Versions } from "@/lib/domain/timeline";
import { db } from "@/lib/infra/database";
import type { Step, Thread } from "@/lib/infra/generated/client";
import { lineageOf, stepSources } from "../steps/lineage";
import { findThread } from "../threads/find-thread";
import { readableThreads } from "../threads/list-threads";

/** The message that an editing or regenerating fork has in place of its source's. */
async function ownVersion(fork: Thread): Promise<{ id: string; closedSeq: number | null } | null> {
  return db().step.findFirst({
    where: { threadId: fork.id, parentId: null, kind: { not: "tool" } },
    orderBy: { seq: "asc" },
    select: { id: true, closedSeq: true },
  });
}

/** The first version of the message, however often it has been replaced since. Tool calls have no versions. */
export async function firstVersionOf(step: Step): Promise<string | null> {
  if (step.kind === "tool" || step.parentId !== null) return null;
  const holder = await db().thread.findUnique({ where: { id: step.threadId } });
  return holder?.versionOf && (await ownVersion(holder))?.id === step.id ? holder.versionOf : step.id;
}

async function versionsOf(
  thread: Thread,
  original: string,
  forks: Thread[],
  readable: Set<string>,
): Promise<Versions | null> {
  const threadIds = [forks[0]?.parentId ?? "", ...forks.map((fork) => fork.id)].filter((id) =>
    readable.has(id),
  );
  const line = [...lineageOf(thread).map((ancestor) => ancestor.threadId), thread.id];
  const own = forks.findLast((fork) => line.includes(fork.id));
  const stepId = own ? (await ownVersion(own))?.id : original;
  const isShown = stepId && (await db().step.count({ where: { id: stepId, OR: stepSources(thread) } })) > 0;
  const current = threadIds.indexOf(own?.id ?? forks[0]?.parentId ?? "");
  return isShown && current >= 0 && threadIds.length > 1 ? { stepId, threadIds, current } : null;
}

/** The thread's messages that have other versions, in threads that the actor may read. */
export async function listVersions(actor: Actor, input: { threadId: string }): Promise<Versions[]> {
  const thread = await findThread(actor, input.threadId);
  const family = await db().thread.findMany({
    where: { familyId: thread.familyId, ...readableThreads(actor) },
    orderBy: { createdAt: "asc" },
  });
  const readable = new Set(family.map(({ id }) => id));
  const originals = new Set(family.flatMap(({ versionOf }) => versionOf ?? []));
  const found = await Promise.all(
    [...originals].map((original) =>
      versionsOf(
        thread,
        original,
        family.filter((member) => member.versionOf === original),
        readable,
      ),
    ),
  );
  return found.filter((versions) => versions !== null);
}
