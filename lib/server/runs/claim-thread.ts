import type { RunRequest } from "@/lib/agent/run/run-contract";
import { fromJsonText } from "@/lib/domain/json";
import type { UserBody } from "@/lib/domain/step";
import { transaction } from "@/lib/infra/database";
import { Prisma, type Thread } from "@/lib/infra/generated/client";
import { applyToThread } from "../ledger/ledger";
import { readAttachments } from "../threads/attachments";
import { ACTOR_FIELDS } from "../users/actor-fields";

export type Claim = { thread: Thread } & Pick<RunRequest, "requester" | "messages">;

const LOST = "The call started, but its worker was lost before the result was saved.";

/** Takes the thread, or with no id the one that has waited longest, if it has work and no run. */
export function claimThread(workerId: string, threadId?: string): Promise<Claim | null> {
  const choice = threadId
    ? Prisma.sql`${threadId}`
    : Prisma.sql`(SELECT id FROM threads WHERE "dueAt" IS NOT NULL AND "workerId" IS NULL
                  ORDER BY "dueAt" LIMIT 1 FOR NO KEY UPDATE SKIP LOCKED)`;
  return transaction(async (tx) => {
    const [thread] = await tx.$queryRaw<Thread[]>`
      WITH claimed AS (
        UPDATE threads SET epoch = epoch + 1, "workerId" = ${workerId}, "claimedAt" = now(), attempts = attempts + 1
        WHERE id = ${choice} AND "dueAt" IS NOT NULL AND "workerId" IS NULL RETURNING *
      ),
      lost AS (
        UPDATE runs SET "endedAt" = now(), ending = 'lost' WHERE "threadId" = (SELECT id FROM claimed) AND ending IS NULL
      ),
      begun AS (INSERT INTO runs ("threadId", epoch, "startedAt") SELECT id, epoch, "claimedAt" FROM claimed)
      SELECT * FROM claimed`;
    if (!thread) return null;
    const requester = await tx.user.findUniqueOrThrow({
      where: { id: thread.requesterId },
      select: ACTOR_FIELDS,
    });
    const undelivered = await tx.step.findMany({
      where: { threadId: thread.id, closedSeq: null, kind: "user" },
      select: { id: true, seq: true, body: true },
    });
    const messages: Claim["messages"] = [];
    for (const { id, body } of undelivered.sort((a, b) => a.seq - b.seq)) {
      const { text, attachments } = fromJsonText<UserBody>(body);
      messages.push({ stepId: id, text, attachments: attachments ? await readAttachments(tx, id) : [] });
    }
    if (thread.midTurn) await applyToThread(tx, thread.id, { type: "abandon", cause: LOST });
    return { thread, requester, messages };
  });
}
