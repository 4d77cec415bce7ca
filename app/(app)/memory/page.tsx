import { Brain } from "lucide-react";
import type { Metadata } from "next";
import { redirect } from "next/navigation";
import type { ReactNode } from "react";
import { pageActor } from "@/app/_server/pages";
import { MemoryList } from "@/components/memory/memory-list";
import { EmptyState, PageBody, PageHeader, PageLink } from "@/components/ui/page-frame";
import { listMemories, listMemoriesSchema } from "@/lib/server/memories";
import { forget } from "./actions";

export const metadata: Metadata = { title: "Memory" };

export default async function MemoryPage(props: {
  searchParams: Promise<{ cursor?: string }>;
}): Promise<ReactNode> {
  const actor = await pageActor();
  const cursor = listMemoriesSchema.shape.cursor.safeParse((await props.searchParams).cursor).data;
  const { items, next } = await listMemories(actor, { cursor });
  if (cursor && items.length === 0) redirect("/memory");
  return (
    <>
      <PageHeader title="Memory" />
      {items.length === 0 ? (
        <EmptyState icon={Brain} title="Nothing is remembered">
          What an agent keeps about you from one thread to the next is listed here, for you alone.
        </EmptyState>
      ) : (
        <PageBody label="Memory">
          <p className="text-muted">
            What agents keep about you from one thread to the next. No one else can open this list, but
            whoever may read one of your threads sees what an agent wrote, looked up or repeated there.
          </p>
          <MemoryList memories={items} forget={forget} />
          {next && <PageLink href={`/memory?cursor=${next}`}>More</PageLink>}
        </PageBody>
      )}
    </>
  );
}
