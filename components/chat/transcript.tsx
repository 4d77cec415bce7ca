import { Bot } from "lucide-react";
import type { ReactNode } from "react";
import { LongText } from "@/components/content/long-text";
import { Markdown } from "@/components/content/markdown";
import { ResultTable } from "@/components/content/result-table";
import { VisibleText } from "@/components/content/visible-text";
import { Rewritten } from "@/components/forks/rewritten";
import { Shortfall } from "@/components/usage/shortfall";
import type { ActionView } from "@/lib/domain/action";
import type { ModelStep, StepNode, UserStep } from "@/lib/domain/step";
import { ToolCall } from "./tool-call";

type Shared = {
  live: boolean;
  renderAction(action: ActionView): ReactNode;
  renderTools(step: ModelStep | UserStep): ReactNode;
};

function Entry({ node: { step, children }, ...shared }: Shared & { node: StepNode }): ReactNode {
  switch (step.kind) {
    case "user":
      return (
        <li className="group flex flex-row-reverse items-end gap-1 not-first:mt-6">
          <div className="min-w-0 max-w-[85%] rounded-2xl bg-hover px-3.5 py-2">
            <span className="sr-only">{step.author.name} wrote:</span>
            <LongText text={step.text} exact={false} />
          </div>
          {shared.renderTools(step)}
        </li>
      );
    case "model":
      return (
        (step.text.trim() !== "" || step.shortfall) && (
          <li className="group flex items-end justify-between gap-1">
            <div className="min-w-0 flex-1 space-y-2">
              <Markdown text={step.text} />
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
          <ToolCall step={step} live={shared.live} />
          <Rewritten by={step.result?.editedBy} />
          {step.result && !step.result.isError && <ResultTable text={step.result.text} />}
          {children.length > 0 && (
            <div className="ml-1.5 space-y-2 border-l pl-4 text-sm">
              <p className="flex items-center gap-1.5 text-muted text-xs">
                <Bot aria-hidden className="size-3.5" />
                <VisibleText text={String(step.args.subagent_type ?? "subagent")} />
              </p>
              <Transcript nodes={children} {...shared} />
            </div>
          )}
          {step.actions.map(shared.renderAction)}
        </li>
      );
  }
}

export function Transcript({ nodes, ...shared }: Shared & { nodes: StepNode[] }): ReactNode {
  return (
    <ol className="space-y-3">
      {nodes.map((node) => (
        <Entry key={node.step.id} node={node} {...shared} />
      ))}
    </ol>
  );
}
