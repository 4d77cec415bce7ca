import type { Metadata } from "next";
import type { ReactNode } from "react";
import { beforeOf, type ThreadPageProps, threadPage } from "@/app/_server/thread-page";
import { Chat } from "@/components/chat/chat";
import { ThreadHeader } from "@/components/chat/thread-header";
import { can } from "@/lib/domain/people";
import { getActionContext } from "@/lib/server/actions/action-context";
import { listActions } from "@/lib/server/actions/read-actions";
import { listAgents } from "@/lib/server/agents/read-agents";
import { listVersions } from "@/lib/server/forks/family";
import { getDraft } from "@/lib/server/live/drafts";
import { latestSteps, threadUsage } from "@/lib/server/steps/list-steps";
import { decide, resolve } from "../../actions";
import { fork, remove, rename } from "../../threads/actions";
import { retry, send, stop } from "../actions";

export async function generateMetadata({ params }: ThreadPageProps): Promise<Metadata> {
  return { title: (await threadPage((await params).threadId)).title };
}

export default async function ChatPage(props: ThreadPageProps): Promise<ReactNode> {
  const { threadId } = await props.params;
  const { actor, thread } = await threadPage(threadId);
  const before = await beforeOf(props);
  const [usage, steps, waiting, draft, agents, versions] = await Promise.all([
    threadUsage(actor, { threadId }),
    latestSteps(actor, { threadId, before, limit: 100 }),
    listActions(actor, { threadId, status: "pending,unknown", limit: 200 }),
    getDraft(actor, { threadId }),
    listAgents(actor),
    listVersions(actor, { threadId }),
  ]);
  const contexts = await Promise.all(
    waiting.items
      .filter(({ kind, offered }) => kind === "approval" && offered.length > 0)
      .map(
        async ({ id }) => [id, await getActionContext(actor, { actionId: id, withReasons: false })] as const,
      ),
  );
  return (
    <>
      <ThreadHeader thread={thread} usage={usage} page="chat" operations={{ rename, remove }} />
      <Chat
        key={before}
        thread={thread}
        steps={steps}
        latest={!before}
        draft={draft}
        waiting={waiting.items}
        contexts={Object.fromEntries(contexts)}
        agent={agents.find(({ name }) => name === thread.agent)}
        versions={versions}
        operations={{ send, stop, retry, decide, resolve, fork: can(actor, "chat") ? fork : undefined }}
      />
    </>
  );
}
