import { type ActionStatus, statusesBefore } from "@/lib/domain/action";
import type { Transaction } from "@/lib/infra/database";
import type { Prisma } from "@/lib/infra/generated/client";

const DECIDED: ActionStatus[] = ["approved", "rejected", "responded", "expired", "cancelled"];

/** The only writer of an action's status. It says whether the state machine allowed the move. */
export async function moveAction(
  tx: Transaction,
  id: string,
  status: ActionStatus,
  changes: Omit<Prisma.ActionUpdateManyMutationInput, "status"> = {},
): Promise<boolean> {
  const { count } = await tx.action.updateMany({
    where: { id, status: { in: statusesBefore(status) } },
    data: { ...changes, status, ...(DECIDED.includes(status) && { decidedAt: new Date() }) },
  });
  return count === 1;
}
