import { GitFork, Sparkles, User, Wrench } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import { ToolCall } from "@/components/chat/tool-call";
import { LongText } from "@/components/content/long-text";
import { VisibleText } from "@/components/content/visible-text";
import { DecisionRecord } from "@/components/review/decision-record";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Time } from "@/components/ui/time";
import { useHydrated } from "@/components/ui/use-hydrated";
import { Shortfall } from "@/components/usage/shortfall";
import { StepUsage } from "@/components/usage/step-usage";
import type { StepView } from "@/lib/domain/step";
import { stepCosts } from "./step-costs";

const ICONS = { user: User, model: Sparkles, tool: Wrench };

type Props = {
  step: StepView;
  /** The tools that a model step called. */
  calls: string[];
  inherited: boolean;
  live: boolean;
  onFork: (() => void) | undefined;
  children: ReactNode;
};

function titleOf(step: StepView, calls: string[]): string {
  if (step.kind === "user") return `${step.author.name} wrote`;
  if (step.kind === "tool") return "Tool call";
  return calls.length > 0 ? `The model proposed ${[...new Set(calls)].join(", ")}` : "The model replied";
}

export function StepRow({ step, calls, inherited, live, onFork, children }: Props): ReactNode {
  const Icon = ICONS[step.kind];
  const hydrated = useHydrated();
  return (
    <li
      id={`step-${step.id}`}
      className="relative pb-4 pl-9 before:absolute before:top-7 before:bottom-0 before:left-3 before:border-line before:border-l last:pb-0 last:before:hidden"
    >
      <span className="absolute top-0.5 left-0 grid size-6 place-items-center rounded-full border bg-subtle text-muted">
        <Icon aria-hidden className="size-3" />
      </span>
      <div className="flex min-h-7 items-start gap-2">
        <div className="flex min-w-0 flex-1 flex-wrap items-center gap-x-2 pt-1">
          <h2 className="font-medium wrap-anywhere">
            <VisibleText text={titleOf(step, calls)} />
          </h2>
          {inherited && <Badge>Inherited</Badge>}
          <span className="text-muted text-xs">
            <Time at={step.createdAt} />
            {stepCosts(step).map((cost) => ` · ${cost}`)}
          </span>
        </div>
        {onFork && (
          <Button
            variant="ghost"
            size="small"
            aria-label="Fork from here"
            disabled={!hydrated}
            onClick={onFork}
          >
            <GitFork /> Fork
          </Button>
        )}
      </div>
      {step.kind === "tool" ? (
        <>
          <ToolCall step={step} live={live} />
          {step.actions.map((action) => (
            <div key={action.id} className="mt-1 flex flex-col gap-1.5 rounded-lg border px-3 py-2">
              <Link
                href={`/inbox/${action.id}`}
                prefetch={false}
                className="link line-clamp-3 w-fit wrap-anywhere"
              >
                <VisibleText text={action.summary} />
              </Link>
              <DecisionRecord action={action} />
            </div>
          ))}
        </>
      ) : (
        <LongText text={step.text} exact={false} limit={600} />
      )}
      {step.kind === "model" && <Shortfall step={step} />}
      {step.kind === "model" && step.usage && <StepUsage usage={step.usage} />}
      {children}
    </li>
  );
}
