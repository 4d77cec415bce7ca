import type { Metadata } from "next";
import type { ReactNode } from "react";
import { type ThreadPageProps, threadPage } from "@/app/_server/thread-page";
import { ThreadHeader } from "@/components/chat/thread-header";
import { FollowThread } from "@/components/live/live-provider";
import { Timeline } from "@/components/timeline/timeline";
import { isAppError } from "@/lib/domain/errors";
import { can } from "@/lib/domain/people";
import { listFamily } from "@/lib/server/forks/family";
import { latestSteps, stepsAround, threadUsage } from "@/lib/server/steps/list-steps";
import { fork, remove, rename } from "../../threads/actions";

export async function generateMetadata({ params }: ThreadPageProps): Promise<Metadata> {
  return { title: `Timeline: ${(await threadPage((await params).threadId)).title}` };
}

export default async function TimelinePage(props: ThreadPageProps): Promise<ReactNode> {
  const { threadId } = await props.params;
  const { step: stepId } = await props.searchParams;
  const { actor, thread } = await threadPage(threadId);
  const [usage, latest, family] = await Promise.all([
    threadUsage(actor, { threadId }),
    latestSteps(actor, { threadId, limit: 100 }),
    listFamily(actor, { threadId }),
  ]);
  // A link to a step that this thread does not have shows the newest ones.
  const around =
    stepId && !latest.items.some((step) => step.id === stepId)
      ? await stepsAround(actor, { threadId, stepId }).catch((error) =>
          isAppError(error) ? null : Promise.reject(error),
        )
      : null;
  return (
    <>
      <FollowThread threadId={threadId} />
      <ThreadHeader thread={thread} usage={usage} page="timeline" operations={{ rename, remove }} />
      <Timeline
        thread={thread}
        latest={latest}
        around={around}
        family={family}
        fork={can(actor, "chat") ? fork : undefined}
      />
    </>
  );
}
