import type { Metadata } from "next";
import type { ReactNode } from "react";
import { beforeOf, type ThreadPageProps, threadPage } from "@/app/_server/thread-page";
import { ThreadHeader } from "@/components/chat/thread-header";
import { ThreadLinks } from "@/components/chat/thread-links";
import { FollowThread } from "@/components/live/live-provider";
import { Timeline } from "@/components/timeline/timeline";
import { PageBody } from "@/components/ui/page-body";
import { PageLink } from "@/components/ui/page-link";
import { Section } from "@/components/ui/section";
import { can } from "@/lib/domain/people";
import { latestSteps } from "@/lib/server/steps/latest-steps";
import { threadUsage } from "@/lib/server/steps/thread-usage";
import { listForks } from "@/lib/server/threads/list-forks";
import { fork } from "../actions";

export async function generateMetadata({ params }: ThreadPageProps): Promise<Metadata> {
  return { title: `Timeline: ${(await threadPage((await params).threadId)).title}` };
}

export default async function TimelinePage(props: ThreadPageProps): Promise<ReactNode> {
  const { threadId } = await props.params;
  const { actor, thread } = await threadPage(threadId);
  const before = await beforeOf(props);
  const [usage, steps, forks] = await Promise.all([
    threadUsage(actor, { threadId }),
    latestSteps(actor, { threadId, before, limit: 100 }),
    listForks(actor, { threadId }),
  ]);
  return (
    <>
      <FollowThread threadId={threadId} />
      <ThreadHeader thread={thread} usage={usage} page="timeline" />
      <PageBody label="Timeline">
        {steps.next && <PageLink href={`/timeline/${threadId}?before=${steps.next}`}>Earlier steps</PageLink>}
        <Timeline thread={thread} steps={steps.items} fork={can(actor, "chat") ? fork : undefined} />
        {before && <PageLink href={`/timeline/${threadId}`}>Back to the latest steps</PageLink>}
        {forks.length > 0 && (
          <Section title="Forks of this thread">
            <ThreadLinks label="Forks" threads={forks} page="timeline" detailed />
          </Section>
        )}
      </PageBody>
    </>
  );
}
