import { z } from "zod";
import { readRawCheckpoints } from "@/lib/agent/history/raw-checkpoints";
import { parseInput } from "@/lib/domain/errors";
import { limitSchema, type Page, toPage } from "@/lib/domain/page";
import type { Actor } from "@/lib/domain/people";
import type { RawCheckpoint } from "@/lib/domain/timeline";
import { findThread } from "../threads/find-thread";

export const listCheckpointsSchema = z.object({
  limit: limitSchema,
  cursor: z
    .string()
    .regex(/^[\da-f-]{36}$/, "Use the `next` of an earlier page")
    .optional(),
});

/** Newest first. A fork's oldest are the copies that it started from. */
export async function listCheckpoints(
  actor: Actor,
  input: z.input<typeof listCheckpointsSchema> & { threadId: string },
): Promise<Page<RawCheckpoint>> {
  const thread = await findThread(actor, input.threadId);
  const { limit, cursor } = parseInput(listCheckpointsSchema, input);
  return toPage(await readRawCheckpoints(thread, cursor, limit + 1), limit, (checkpoint) => checkpoint.id);
}
