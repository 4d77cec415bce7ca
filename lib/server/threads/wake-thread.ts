import type { Transaction } from "@/lib/infra/database";
import type { Prisma, Thread } from "@/lib/infra/generated/client";
import { enqueue } from "@/lib/infra/queue";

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
