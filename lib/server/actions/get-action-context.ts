import { fromOptionalJsonText } from "@/lib/domain/json";
import { type Actor, can } from "@/lib/domain/people";
import type { ActionContext, FileSnapshot } from "@/lib/domain/review";
import { db } from "@/lib/infra/database";
import { actionReasons, NO_REASONS } from "./action-reasons";
import { findAction } from "./find-action";
import { previewOf } from "./preview-action";
import { earlierDecisions, pastOf, previousAttempt, ranInRelative } from "./related-actions";

/** A page that shows the conversation itself can leave out the reasons, which repeat it. */
export async function getActionContext(
  actor: Actor,
  { actionId, withReasons = true }: { actionId: string; withReasons?: boolean },
): Promise<ActionContext> {
  const row = await findAction(actor, actionId);
  const { files } = await db().action.findUniqueOrThrow({ where: { id: row.id }, select: { files: true } });
  const thread = row.threadId
    ? await db().thread.findFirst({ where: { id: row.threadId, deletedAt: null } })
    : null;
  const past = await pastOf(row, thread);
  const [reasons, earlier, previous, ran, batch] = await Promise.all([
    withReasons && thread ? actionReasons(row, thread) : NO_REASONS,
    withReasons ? earlierDecisions(past) : { earlier: [], earlierOmitted: 0 },
    previousAttempt(row, past),
    ranInRelative(actor, row),
    db().action.findMany({
      select: { id: true, status: true },
      where: row.batchId ? { threadId: row.threadId, batchId: row.batchId } : { id: row.id },
      orderBy: { position: "asc" },
    }),
  ]);
  // Files and previews can show what the agent was never allowed to read, so a member gets neither.
  const seesMore = can(actor, "readAllActions");
  return {
    ...reasons,
    ...earlier,
    batch,
    previousAttempt: previous,
    ranInRelative: ran,
    files: seesMore ? fromOptionalJsonText<FileSnapshot>(files) : null,
    hasPreview: seesMore && (await previewOf(row)) !== undefined,
  };
}
