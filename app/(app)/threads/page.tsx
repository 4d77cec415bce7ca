import { MessagesSquare } from "lucide-react";
import type { Metadata } from "next";
import type { ReactNode } from "react";
import { pageActor } from "@/app/_server/page-actor";
import { ThreadLinks } from "@/components/chat/thread-links";
import { EmptyState } from "@/components/ui/empty-state";
import { PageBody } from "@/components/ui/page-body";
import { PageHeader } from "@/components/ui/page-header";
import { PageLink } from "@/components/ui/page-link";
import { listThreads, listThreadsSchema } from "@/lib/server/threads/list-threads";

export const metadata: Metadata = { title: "Threads" };

export default async function ThreadsPage(props: {
  searchParams: Promise<{ cursor?: string }>;
}): Promise<ReactNode> {
  const actor = await pageActor();
  const cursor = listThreadsSchema.shape.cursor.safeParse((await props.searchParams).cursor).data;
  const { items, next } = await listThreads(actor, { scope: "all", cursor });
  return (
    <>
      <PageHeader title="Threads" />
      {items.length === 0 ? (
        <EmptyState icon={MessagesSquare} title="No threads yet">
          Every conversation that you may read is listed here.
        </EmptyState>
      ) : (
        <PageBody label="Threads">
          <ThreadLinks label="All threads" threads={items} detailed />
          {next && <PageLink href={`/threads?cursor=${next}`}>Older threads</PageLink>}
        </PageBody>
      )}
    </>
  );
}
