import type { Draft } from "@/lib/domain/live-event";
import type { Actor } from "@/lib/domain/people";
import { drafts } from "../live/drafts";
import { findThread } from "./find-thread";

/** The reply that the model is writing, so that a page loaded in the middle of it can show its start. */
export async function getDraft(actor: Actor, input: { threadId: string }): Promise<Draft | null> {
  const thread = await findThread(actor, input.threadId);
  const draft = drafts().get(thread.id);
  return thread.ownerId === actor.id && thread.dueAt && draft?.afterSeq === thread.clock ? draft : null;
}
