import { cache } from "react";
import { spellInvisible } from "@/lib/domain/invisible-characters";
import type { Actor } from "@/lib/domain/people";
import type { ThreadView } from "@/lib/domain/thread";
import { getThread } from "@/lib/server/threads/read-threads";
import { orNotFound } from "./or-not-found";
import { pageActor } from "./page-actor";

export type ThreadPageProps = {
  params: Promise<{ threadId: string }>;
  searchParams: Promise<{ before?: string; step?: string }>;
};

/** Read once for both a page and its title. */
export const threadPage = cache(
  async (threadId: string): Promise<{ actor: Actor; thread: ThreadView; title: string }> => {
    const actor = await pageActor();
    const thread = await orNotFound(getThread(actor, { threadId }));
    return { actor, thread, title: spellInvisible(thread.title) };
  },
);

/** A mangled `before` shows the newest steps. */
export async function beforeOf({ searchParams }: ThreadPageProps): Promise<string | undefined> {
  const { before } = await searchParams;
  return /^\d{1,9}$/.test(String(before)) ? before : undefined;
}
