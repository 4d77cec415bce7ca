import { z } from "zod";
import { agents } from "@/lib/agent/registry";
import { AppError, parseInput } from "@/lib/domain/errors";
import { type Actor, requirePermission } from "@/lib/domain/people";
import { oneLine } from "@/lib/domain/text";
import { transaction } from "@/lib/infra/database";
import { newId } from "@/lib/infra/hash";
import { appendAudit } from "../audit/append-audit";
import { addMessage, messageSchema } from "./add-message";
import { attachmentsSchema, decodeAttachments } from "./attachments";

export const titleOf = (firstMessage: string): string => oneLine(firstMessage, 80);

export const createThreadSchema = z.object({
  agent: z.string(),
  message: messageSchema,
  attachments: attachmentsSchema,
});

export async function createThread(
  actor: Actor,
  input: z.input<typeof createThreadSchema>,
): Promise<{ id: string }> {
  requirePermission(actor, "chat");
  const { agent, message, attachments } = parseInput(createThreadSchema, input);
  if (!agents.get().has(agent)) {
    const names = [...agents.get().keys()].join(", ");
    throw new AppError("invalid", `There is no agent "${oneLine(agent, 80)}". The agents are: ${names}.`);
  }
  const id = newId();
  const title = titleOf(message);
  await transaction(async (tx) => {
    const thread = await tx.thread.create({
      data: { id, agent, title, familyId: id, ownerId: actor.id, requesterId: actor.id },
    });
    await addMessage(tx, actor, thread, message, decodeAttachments(attachments));
    await appendAudit(tx, { type: "thread.created", actor, threadId: id, details: { agent, title } });
  });
  return { id };
}
