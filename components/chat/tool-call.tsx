import { Check, LoaderCircle } from "lucide-react";
import type { ReactNode } from "react";
import { CallResult } from "@/components/content/call-result";
import { ValueView } from "@/components/content/value-view";
import { VisibleText } from "@/components/content/visible-text";
import { StatusBadge } from "@/components/review/status-badge";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Disclosure } from "@/components/ui/disclosure";
import { Section } from "@/components/ui/section";
import { callGist } from "@/lib/domain/call-gist";
import type { ToolStep } from "@/lib/domain/step";

/** `live` is whether the thread is running, and `waits` whether the call or its subagent needs a person. */
type Props = { step: ToolStep; live: boolean; waits?: boolean; onOpenFile?(): void };

function CallStatus({ step, live, waits }: Props): ReactNode {
  const approval = step.actions.find(({ kind, askedBy }) => kind === "approval" && !askedBy);
  if (approval) return <StatusBadge status={approval.status} />;
  if (step.result?.isError) return <Badge tone="bad">Failed</Badge>;
  if (step.result)
    return (
      <Check role="img" aria-hidden={false} aria-label="Finished" className="size-3.5 shrink-0 text-good" />
    );
  if (waits) return <Badge tone="warn">Waiting</Badge>;
  if (!live) return <Badge>No result yet</Badge>;
  return (
    <Badge tone="accent">
      <LoaderCircle aria-hidden className="animate-spin" /> Running
    </Badge>
  );
}

/** One line for a call, which opens to its arguments and result. */
export function ToolCall(props: Props): ReactNode {
  const { step, onOpenFile } = props;
  const edited = step.actions.find((action) => action.edited && !action.askedBy);
  return (
    <div className="relative flex items-start gap-1 rounded-lg border bg-subtle px-2 py-0.5 text-sm">
      <Disclosure
        className="min-w-0 flex-1"
        summary={
          <>
            <span className="sr-only">Call of </span>
            <code className="max-w-1/2 shrink-0 truncate text-ink text-xs">
              <VisibleText text={step.tool} />
            </code>
            <span className="flex-1 truncate">
              <VisibleText text={callGist(step.tool, edited?.currentArgs ?? step.args)} />
            </span>
            {edited && <Badge tone="accent">Edited</Badge>}
            <CallStatus {...props} />
          </>
        }
      >
        <Section title="Arguments, as the model wrote them">
          <ValueView value={step.args} />
        </Section>
        {edited && (
          <Section title="Arguments, as edited">
            <ValueView value={edited.currentArgs} />
          </Section>
        )}
        {step.result && (
          <Section title={step.result.isError ? "Error" : "Result"}>
            <CallResult step={step} result={step.result} />
          </Section>
        )}
      </Disclosure>
      {onOpenFile && (
        <Button variant="ghost" size="small" className="-mr-1.5 pointer-coarse:h-7!" onClick={onOpenFile}>
          Open file
        </Button>
      )}
    </div>
  );
}
