import { AWAITS_PERSON } from "@/lib/domain/action";
import { type Actor, canSteerThread } from "@/lib/domain/people";
import { type ThreadView, threadStatus } from "@/lib/domain/thread";
import { db } from "@/lib/infra/database";
import { Prisma, type Run, type Thread } from "@/lib/infra/generated/client";
import { FAILED_RUN } from "../runs/run-rows";

type Row = Thread & Pick<Run, "ending" | "error"> & { ownerName: string; awaitsPerson: boolean };

/** One statement reads a thread and its actions, so that a status is never made from two moments. */
export async function threadViews(actor: Actor, ids: string[]): Promise<ThreadView[]> {
  if (ids.length === 0) return [];
  const rows = await db().$queryRaw<Row[]>`
    SELECT t.*, run.*, u.name AS "ownerName", EXISTS (
      SELECT FROM actions a WHERE a."threadId" = t.id AND a.status IN (${Prisma.join(AWAITS_PERSON)})
    ) AS "awaitsPerson"
    FROM threads t JOIN users u ON u.id = t."ownerId" ${FAILED_RUN}
    WHERE t.id = ANY(${ids}::text[]) ORDER BY array_position(${ids}::text[], t.id)`;
  return rows.map((row) => ({
    id: row.id,
    agent: row.agent,
    title: row.title,
    status: threadStatus({
      due: row.dueAt !== null,
      failed: row.ending !== null,
      awaitsPerson: row.awaitsPerson,
    }),
    owner: { id: row.ownerId, name: row.ownerName },
    error: row.error,
    capped: row.ending === "capped",
    stopped: row.stoppedAt !== null,
    parentId: row.parentId,
    forkStepId: row.forkStepId,
    createdAt: row.createdAt.toISOString(),
    activeAt: row.activeAt.toISOString(),
    canSteer: canSteerThread(actor, row),
  }));
}
