import { spellInvisible } from "@/lib/domain/invisible-characters";
import { getThread } from "@/lib/server/threads/read-threads";
import { currentActor } from "./page-actor";

export type ThreadPageProps = {
  params: Promise<{ threadId: string }>;
  searchParams: Promise<{ before?: string; step?: string }>;
};

/** It is for the page to say that a thread is missing: thrown from here, that reaches the browser as an error. */
export async function threadTitle({ params }: ThreadPageProps): Promise<string> {
  const actor = await currentActor();
  const thread = actor && (await getThread(actor, await params).catch(() => null));
  return thread ? spellInvisible(thread.title) : "Thread";
}
