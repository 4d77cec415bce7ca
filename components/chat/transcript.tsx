import type { ReactNode } from "react";
import { LongText } from "@/components/content/long-text";
import { ResultTable } from "@/components/content/result-table";
import { FileChip } from "@/components/files/file-chip";
import { Rewritten } from "@/components/forks/rewritten";
import { Shortfall } from "@/components/usage/shortfall";
import type { ActionView } from "@/lib/domain/action";
import { ATTACHMENT_FOLDER } from "@/lib/domain/attachment";
import { awaitsPerson } from "@/lib/domain/review";
import { callsIn, type ModelStep, type StepNode, type ToolStep, type UserStep } from "@/lib/domain/step";
import { ReplyText } from "./reply-text";
import { SubagentActivity } from "./subagent-activity";
import { ToolCall } from "./tool-call";

type Shared = {
  live: boolean;
  /** Undefined for a file that the files panel cannot show. */
  opener(path: string): (() => void) | undefined;
  renderAction(action: ActionView): ReactNode;
  renderTools(step: ModelStep | UserStep): ReactNode;
};

/** A subagent's files reach the thread only when it ends, so its calls offer none. */
function fileOpener(
  { tool, args, result, actions: [action], parentId }: ToolStep,
  { opener }: Shared,
): (() => void) | undefined {
  const wrote = ["write_file", "edit_file"].includes(tool) && result?.isError === false && parentId === null;
  const path = (action ? action.executedArgs : args)?.file_path;
  return wrote && typeof path === "string" ? opener(path) : undefined;
}

function Entry({
  node: { step, children },
  next,
  ...shared
}: Shared & { node: StepNode; next?: StepNode }): ReactNode {
  switch (step.kind) {
    case "user":
      return (
        <li className="group flex flex-row-reverse items-end gap-1 pb-2 not-first:mt-6">
          <div className="flex min-w-0 max-w-[85%] flex-col items-end gap-1.5">
            <span className="sr-only">{step.author.name} wrote:</span>
            {step.attachments && (
              <ul aria-label="Attachments" className="flex max-w-full flex-wrap justify-end gap-1.5">
                {step.attachments.map((file) => (
                  <FileChip
                    key={file.name}
                    file={file}
                    onOpen={shared.opener(ATTACHMENT_FOLDER + file.name)}
                  />
                ))}
              </ul>
            )}
            <LongText
              text={step.text}
              exact={false}
              className="max-w-full rounded-2xl bg-hover px-3.5 py-2"
            />
          </div>
          {shared.renderTools(step)}
        </li>
      );
    case "model":
      return (
        (step.text.trim() !== "" || step.shortfall) && (
          <li
            data-answer={next?.step.kind === "tool" ? undefined : ""}
            className="group flex items-end justify-between gap-1 py-0.5 data-answer:block"
          >
            <div className="min-w-0 flex-1 space-y-2">
              <ReplyText text={step.text} />
              <Shortfall step={step} />
              <Rewritten by={step.editedBy} />
            </div>
            {step.parentId === null && shared.renderTools(step)}
          </li>
        )
      );
    case "tool":
      return (
        <li className="space-y-2">
          <ToolCall
            step={step}
            live={shared.live}
            waits={[step, ...callsIn(children)].some(({ actions }) => actions.some(awaitsPerson))}
            onOpenFile={fileOpener(step, shared)}
          />
          <Rewritten by={step.result?.editedBy} />
          {step.result && !step.result.isError && <ResultTable text={step.result.text} />}
          {children.length > 0 && (
            <SubagentActivity step={step} nodes={children}>
              <Transcript nodes={children} {...shared} />
            </SubagentActivity>
          )}
          {step.actions.map(shared.renderAction)}
        </li>
      );
  }
}

export function Transcript({ nodes, ...shared }: Shared & { nodes: StepNode[] }): ReactNode {
  return (
    <ol className="space-y-2">
      {nodes.map((node, i) => (
        <Entry key={node.step.id} node={node} next={nodes[i + 1]} {...shared} />
      ))}
    </ol>
  );
}
