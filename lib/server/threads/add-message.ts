import type { Attachment } from "@/lib/agent/run/run-contract";
import { toJsonText } from "@/lib/domain/json";
import { textSchema } from "@/lib/domain/limits";
import type { Actor } from "@/lib/domain/people";
import type { UserBody } from "@/lib/domain/step";
import type { Transaction } from "@/lib/infra/database";
import { announceThread } from "@/lib/infra/events";
import type { Thread } from "@/lib/infra/generated/client";
import { newId } from "@/lib/infra/hash";
import { attachmentViews } from "./attachments";
import { requireRoomToRun } from "./require-room-to-run";
import { wakeThread } from "./wake-thread";

export const messageSchema = textSchema.refine((text) => text.trim() !== "", "Write a message");

/** Adds an open user step to a locked thread. The run that delivers it closes it, so it is delivered once. */
export async function addMessage(
  tx: Transaction,
  actor: Actor,
  thread: Thread,
  text: string,
  attachments: Attachment[] = [],
): Promise<void> {
  await requireRoomToRun(tx, actor);
  const seq = thread.clock + 1;
  const stepId = newId();
  const attached = attachments.length > 0 && { attachments: attachmentViews(attachments) };
  const body = toJsonText({
    text,
    author: { id: actor.id, name: actor.name },
    ...attached,
  } satisfies UserBody);
  await tx.step.createMany({ data: { threadId: thread.id, id: stepId, kind: "user", seq, body } });
  for (const { name, content } of attachments) {
    await tx.attachment.createMany({
      data: { threadId: thread.id, stepId, name, content: new Uint8Array(content) },
    });
  }
  await wakeThread(tx, thread, { clock: seq, requesterId: actor.id, stoppedAt: null, activeAt: new Date() });
  await announceThread(tx, thread);
}
