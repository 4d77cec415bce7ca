"use client";

import clsx from "clsx";
import { ArrowDown } from "lucide-react";
import { lazy, type ReactNode, Suspense } from "react";
import { useStickToBottom } from "use-stick-to-bottom";
import { Markdown } from "@/components/content/markdown";
import { useOpenFile } from "@/components/files/files-button";
import { MessageTools } from "@/components/forks/message-tools";
import { FollowThread } from "@/components/live/live-provider";
import { Button } from "@/components/ui/button";
import { Notice } from "@/components/ui/notice";
import { PageLink } from "@/components/ui/page-link";
import type { ActionView } from "@/lib/domain/action";
import type { AgentView } from "@/lib/domain/agent";
import type { Draft } from "@/lib/domain/live-event";
import type { Page } from "@/lib/domain/page";
import type { ActionContext } from "@/lib/domain/review";
import { type ModelStep, nestSteps, type StepView, type UserStep } from "@/lib/domain/step";
import type { ThreadView } from "@/lib/domain/thread";
import type { Versions } from "@/lib/domain/timeline";
import { currentTodos } from "@/lib/domain/todos";
import type { ChatOperations } from "./chat-operations";
import { DemoLabel } from "./demo-label";
import { InlineAction } from "./inline-action";
import { ReplyBox } from "./reply-box";
import { RunState } from "./run-state";
import { TodoPanel } from "./todo-panel";
import { Transcript } from "./transcript";
import { useDrafts } from "./use-drafts";

const FilesPanel = lazy(() => import("@/components/files/files-panel"));

type Props = {
  thread: ThreadView;
  steps: Page<StepView>;
  /** Whether these are the thread's newest steps. */
  latest: boolean;
  draft: Draft | null;
  waiting: ActionView[];
  contexts: Record<string, ActionContext>;
  /** Undefined if it has left the config. */
  agent: Pick<AgentView, "demo" | "foldersOutside"> | undefined;
  versions: Versions[];
  operations: ChatOperations;
};

export function Chat({
  thread,
  steps,
  latest,
  waiting,
  contexts,
  agent,
  operations,
  ...props
}: Props): ReactNode {
  const scroll = useStickToBottom({ initial: "instant", resize: "instant" });
  const live = thread.status === "running";
  const lastSeq = steps.items.at(-1)?.seq ?? 0;
  const drafts = useDrafts(thread, props.draft, lastSeq);
  const shown = steps.items.flatMap((step) => (step.kind === "tool" ? step.actions.map(({ id }) => id) : []));
  const [file, openFile] = useOpenFile(thread.id);
  const foldersOutside = agent?.foldersOutside ?? null;
  const opener = (path: string): (() => void) | undefined =>
    foldersOutside?.every((folder) => !path.startsWith(folder)) ? () => openFile(path) : undefined;
  const renderAction = (action: ActionView): ReactNode => (
    <InlineAction key={action.id} action={action} context={contexts[action.id]} operations={operations} />
  );
  const renderTools = (step: ModelStep | UserStep): ReactNode => (
    <MessageTools
      threadId={thread.id}
      step={step}
      fork={operations.fork}
      versions={props.versions.find(({ stepId }) => stepId === step.id)}
    />
  );

  return (
    <div className="relative flex min-h-0 flex-1">
      <FollowThread threadId={thread.id} />
      <div className={clsx("flex min-w-0 flex-1 flex-col", file !== null && "max-lg:invisible")}>
        <section
          ref={scroll.scrollRef}
          // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it
          tabIndex={0}
          aria-label="Conversation"
          className="relative flex-1 overflow-y-auto -outline-offset-2"
        >
          <div ref={scroll.contentRef} className="mx-auto max-w-3xl space-y-3 px-4 py-6 text-base">
            {steps.next && (
              <PageLink href={`/chat/${thread.id}?before=${steps.next}`}>Earlier messages</PageLink>
            )}
            <div role="log">
              <Transcript
                nodes={nestSteps(steps.items)}
                live={live}
                opener={opener}
                renderAction={renderAction}
                renderTools={renderTools}
              />
            </div>
            {latest ? (
              <>
                {waiting.filter(({ id }) => !shown.includes(id)).map(renderAction)}
                {live && drafts.map(({ draftId, text }) => <Markdown key={draftId} text={text} />)}
                <RunState thread={thread} retry={operations.retry} />
              </>
            ) : (
              <PageLink href={`/chat/${thread.id}`}>Back to the latest messages</PageLink>
            )}
          </div>
        </section>
        <div className="relative mx-auto w-full max-w-3xl space-y-2 px-4 pb-3">
          {!scroll.isAtBottom && (
            <Button
              size="icon"
              aria-label="Scroll to the end"
              className="absolute -top-11 right-6"
              onClick={() => scroll.scrollToBottom()}
            >
              <ArrowDown />
            </Button>
          )}
          {latest && <TodoPanel todos={currentTodos(steps.items)} />}
          {!thread.canSteer && (
            <Notice>You can read this thread. Only its owner or an admin can write in it.</Notice>
          )}
          {thread.canSteer && latest && (
            <ReplyBox
              thread={thread}
              waiting={waiting}
              operations={operations}
              onSent={() => scroll.scrollToBottom()}
            />
          )}
          {agent?.demo && <DemoLabel />}
        </div>
      </div>
      <Suspense>
        {file !== null && (
          <FilesPanel
            threadId={thread.id}
            path={file}
            version={`${thread.status} ${lastSeq} ${steps.items.filter((step) => step.finishedAt).length}`}
            foldersOutside={foldersOutside}
            onOpen={openFile}
          />
        )}
      </Suspense>
    </div>
  );
}
