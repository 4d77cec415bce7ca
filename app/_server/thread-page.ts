import { spellInvisible } from "@/lib/domain/invisible-characters";
import { getThread } from "@/lib/server/threads/read-threads";
import { orNotFound } from "./or-not-found";
import { pageActor } from "./page-actor";

export type ThreadPageProps = {
  params: Promise<{ threadId: string }>;
  searchParams: Promise<{ before?: string; step?: string }>;
};

export async function threadTitle({ params }: ThreadPageProps): Promise<string> {
  const { threadId } = await params;
  return spellInvisible((await orNotFound(getThread(await pageActor(), { threadId }))).title);
}
