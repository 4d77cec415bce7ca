import { ArrowLeft, GitFork } from "lucide-react";
import type { ReactNode } from "react";
import { VisibleText } from "@/components/content/visible-text";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { CopyButton } from "@/components/ui/copy-button";
import { Time } from "@/components/ui/time";
import { useHydrated } from "@/components/ui/use-hydrated";
import type { StepView } from "@/lib/domain/step";
import { spentOn } from "@/lib/domain/turns";
import { StepContent } from "./step-content";
import type { RowHandlers } from "./step-row";
import { StepState } from "./step-state";
import { spentWords, stepTitle } from "./step-words";

type Props = Pick<RowHandlers, "onFork"> & { threadId: string; step: StepView; onBack(): void };

export function StepDetail({ threadId, step, onFork, onBack }: Props): ReactNode {
  const origin = useHydrated() ? location.origin : "";
  const spent = spentWords(spentOn([step]));
  return (
    <div className="space-y-5 p-4">
      <div className="space-y-2">
        <div className="flex items-start gap-2">
          <Button
            variant="ghost"
            size="icon"
            aria-label="Back to the steps"
            className="lg:hidden"
            onClick={onBack}
          >
            <ArrowLeft />
          </Button>
          <div className="min-w-0 flex-1">
            <h2 className="font-medium text-base wrap-anywhere">
              <VisibleText text={stepTitle(step)} />
            </h2>
            <p className="text-muted text-xs">
              <Time at={step.createdAt} />
              {spent && ` · ${spent}`}
            </p>
          </div>
          {step.threadId !== threadId && <Badge>Inherited</Badge>}
        </div>
        <div className="flex flex-wrap gap-2">
          {onFork && (
            <Button shortcut="F" onClick={() => onFork(step)}>
              <GitFork /> Fork this step
            </Button>
          )}
          <CopyButton text={`${origin}/timeline/${threadId}?step=${step.id}`} label="Copy link" />
        </div>
      </div>
      <StepContent step={step} />
      <StepState threadId={threadId} step={step} />
    </div>
  );
}
