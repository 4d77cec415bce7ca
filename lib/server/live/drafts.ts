import { LRUCache } from "lru-cache";
import { type Draft, extendDraft } from "@/lib/domain/live-event";
import type { Actor } from "@/lib/domain/people";
import { notices } from "@/lib/infra/events";
import { processWide } from "@/lib/infra/process-wide";
import { findThread } from "../threads/lock-thread";

const MAX_CHARACTERS = 20_000_000;

/** Each thread's latest draft, as far as this process has heard it since the first call. */
export function drafts(): LRUCache<string, Draft> {
  return processWide<LRUCache<string, Draft>>("drafts").getOrCreate(() => {
    const byThread = new LRUCache<string, Draft>({
      max: 2_000,
      maxSize: MAX_CHARACTERS,
      sizeCalculation: (draft) => draft.text.length + 1,
    });
    notices.get().subscribe((notice) => {
      if (notice.type !== "live" || notice.event.type !== "draft") return;
      const { threadId } = notice.event;
      const draft = extendDraft(byThread.get(threadId) ?? null, notice.event);
      if (draft) byThread.set(threadId, draft);
    });
    return byThread;
  });
}

/** The reply that the model is writing, so that a page loaded in the middle of it can show its start. */
export async function getDraft(actor: Actor, input: { threadId: string }): Promise<Draft | null> {
  const thread = await findThread(actor, input.threadId);
  const draft = drafts().get(thread.id);
  return thread.ownerId === actor.id && thread.dueAt && draft?.afterSeq === thread.clock ? draft : null;
}
