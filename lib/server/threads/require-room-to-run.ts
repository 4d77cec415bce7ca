import { AppError } from "@/lib/domain/errors";
import type { Actor } from "@/lib/domain/people";
import { plural } from "@/lib/domain/text";
import type { Transaction } from "@/lib/infra/database";
import { settings } from "@/lib/infra/settings";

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
