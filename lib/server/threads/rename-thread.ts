import { z } from "zod";
import { parseInput } from "@/lib/domain/errors";
import type { Actor } from "@/lib/domain/people";
import { oneLine } from "@/lib/domain/text";
import { transaction } from "@/lib/infra/database";
import { announceThread } from "@/lib/infra/events";
import { lockThreadToSteer } from "./find-thread";

const MAX_LENGTH = 200;

export const titleSchema = z
  .string()
  .trim()
  .min(1, "Give it a name")
  .max(MAX_LENGTH, `Use at most ${MAX_LENGTH} characters`)
  .transform((title) => oneLine(title, MAX_LENGTH));

export const renameThreadSchema = z.object({ title: titleSchema });

export async function renameThread(
  actor: Actor,
  input: z.input<typeof renameThreadSchema> & { threadId: string },
): Promise<void> {
  await transaction(async (tx) => {
    const thread = await lockThreadToSteer(tx, actor, input.threadId);
    await tx.thread.updateMany({ where: { id: thread.id }, data: parseInput(renameThreadSchema, input) });
    await announceThread(tx, thread);
  });
}
