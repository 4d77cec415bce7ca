import { db } from "@/lib/infra/database";

/** A deleted thread has none. */
export async function currentEpochs(threadIds: string[]): Promise<Map<string, number>> {
  const threads = await db().thread.findMany({
    where: { id: { in: threadIds } },
    select: { id: true, epoch: true },
  });
  return new Map(threads.map(({ id, epoch }) => [id, epoch]));
}
