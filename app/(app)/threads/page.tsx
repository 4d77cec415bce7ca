import { MessagesSquare, SearchX } from "lucide-react";
import type { Metadata } from "next";
import type { ReactNode } from "react";
import { pageActor } from "@/app/_server/page-actor";
import { ThreadLinks } from "@/components/chat/thread-links";
import { ThreadSearch } from "@/components/threads/thread-search";
import { EmptyState } from "@/components/ui/empty-state";
import { PageBody } from "@/components/ui/page-body";
import { PageHeader } from "@/components/ui/page-header";
import { PageLink } from "@/components/ui/page-link";
import { can } from "@/lib/domain/people";
import { listThreads, listThreadsSchema } from "@/lib/server/threads/read-threads";
import { remove, rename } from "./actions";

export const metadata: Metadata = { title: "Threads" };

type Props = { searchParams: Promise<{ cursor?: string; search?: string; scope?: string }> };

export default async function ThreadsPage({ searchParams }: Props): Promise<ReactNode> {
  const actor = await pageActor();
  const given = await searchParams;
  const cursor = listThreadsSchema.shape.cursor.safeParse(given.cursor).data;
  const search = listThreadsSchema.shape.search.safeParse(given.search).data ?? "";
  const scope = given.scope === "mine" ? "mine" : "all";
  const { items, next } = await listThreads(actor, { scope, search, cursor });
  const newest = `/threads?${new URLSearchParams({ search, scope })}`;
  return (
    <>
      <PageHeader title="Threads" />
      <PageBody label="Threads" wide>
        <ThreadSearch search={search} scope={can(actor, "readAllActions") ? scope : undefined} />
        {cursor && <PageLink href={newest}>Back to the newest</PageLink>}
        {items.length > 0 ? (
          <ThreadLinks label="All threads" threads={items} detailed operations={{ rename, remove }} />
        ) : search ? (
          <EmptyState icon={SearchX} title="No thread matches">
            A thread is found if its title has all of your words.
          </EmptyState>
        ) : (
          <EmptyState icon={MessagesSquare} title={cursor ? "No older threads" : "No threads yet"}>
            Every conversation that you may read is listed here.
          </EmptyState>
        )}
        {next && <PageLink href={`${newest}&cursor=${next}`}>Older threads</PageLink>}
      </PageBody>
    </>
  );
}
