import { z } from "zod";
import { AWAITS_PERSON } from "@/lib/domain/action";
import { AppError, parseInput } from "@/lib/domain/errors";
import type { Actor } from "@/lib/domain/people";
import { transaction } from "@/lib/infra/database";
import { applyToThread } from "../ledger/ledger";
import { addMessage, messageSchema } from "./add-message";
import { attachmentsSchema, decodeAttachments } from "./attachments";
import { lockThreadToSteer } from "./find-thread";

export const sendMessageSchema = z.object({
  message: messageSchema,
  attachments: attachmentsSchema,
  /** Cancels what the thread waits for. Without it, a waiting thread refuses the message. */
  cancelPending: z.boolean().default(false),
});

export async function sendMessage(
  actor: Actor,
  input: z.input<typeof sendMessageSchema> & { threadId: string },
): Promise<void> {
  await transaction(async (tx) => {
    const thread = await lockThreadToSteer(tx, actor, input.threadId);
    const { message, attachments, cancelPending } = parseInput(sendMessageSchema, input);
    if (thread.dueAt) throw new AppError("conflict", "The agent is still working. Wait for it, or stop it.");
    const waiting = await tx.action.findMany({
      where: { threadId: thread.id, status: { in: AWAITS_PERSON } },
      select: { status: true, summary: true },
    });
    const unknown = waiting.find((action) => action.status === "unknown");
    if (unknown) {
      throw new AppError("conflict", `A reviewer must first say whether this happened: ${unknown.summary}`);
    }
    if (waiting[0] && !cancelPending) {
      throw new AppError("conflict", `Answer or cancel what the thread waits for: ${waiting[0].summary}`);
    }
    await addMessage(tx, actor, thread, message, decodeAttachments(attachments));
    if (thread.midTurn)
      await applyToThread(tx, thread.id, {
        type: "cancel",
        actor,
        cause: `${actor.name} sent a new message.`,
      });
  });
}
