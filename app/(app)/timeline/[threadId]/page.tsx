import type { Metadata } from "next";
import type { ReactNode } from "react";
import { orNotFound, pageActor, type ThreadPageProps, threadTitle } from "@/app/_server/pages";
import { Timeline } from "@/components/timeline/timeline";
import { isAppError } from "@/lib/domain/errors";
import { can } from "@/lib/domain/people";
import { getTimelineView } from "@/lib/server/live/views";
import { stepsAround } from "@/lib/server/steps/list-steps";
import { fork, remove, rename } from "../../threads/actions";

export async function generateMetadata(props: ThreadPageProps): Promise<Metadata> {
  return { title: `Timeline: ${await threadTitle(props)}` };
}

export default async function TimelinePage(props: ThreadPageProps): Promise<ReactNode> {
  const { threadId } = await props.params;
  const { step: stepId } = await props.searchParams;
  const actor = await pageActor();
  const first = await orNotFound(getTimelineView(actor, { threadId }));
  // A link to a step that this thread does not have shows the newest ones.
  const around =
    stepId && !first.steps.items.some((step) => step.id === stepId)
      ? await stepsAround(actor, { threadId, stepId }).catch((error) =>
          isAppError(error) ? null : Promise.reject(error),
        )
      : null;
  return (
    <Timeline
      first={first}
      around={around}
      operations={{ rename, remove }}
      fork={can(actor, "chat") ? fork : undefined}
    />
  );
}
