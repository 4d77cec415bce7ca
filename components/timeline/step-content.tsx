import Link from "next/link";
import type { ReactNode } from "react";
import { CallResult } from "@/components/content/call-result";
import { LongText } from "@/components/content/long-text";
import { Markdown } from "@/components/content/markdown";
import { ValueView } from "@/components/content/value-view";
import { VisibleText } from "@/components/content/visible-text";
import { FileChip } from "@/components/files/file-chip";
import { Rewritten } from "@/components/forks/rewritten";
import { DecisionRecord } from "@/components/review/decision-record";
import { StatusBadge } from "@/components/review/status-badge";
import { Section } from "@/components/ui/section";
import { Shortfall } from "@/components/usage/shortfall";
import { StepUsage } from "@/components/usage/usage-figures";
import type { ActionView } from "@/lib/domain/action";
import type { StepView } from "@/lib/domain/step";

export function ActionRecord({ action }: { action: ActionView }): ReactNode {
  return (
    <div className="flex flex-col gap-1.5 rounded-lg border px-3 py-2">
      <div className="flex items-start justify-between gap-2">
        <Link href={`/inbox/${action.id}`} prefetch={false} className="link line-clamp-3 wrap-anywhere">
          <VisibleText text={action.summary} />
        </Link>
        <StatusBadge status={action.status} />
      </div>
      <DecisionRecord action={action} />
    </div>
  );
}

/** All that a step said or did. */
export function StepContent({ step }: { step: StepView }): ReactNode {
  if (step.kind === "user") {
    return (
      <>
        <LongText text={step.text} exact={false} />
        {step.attachments && (
          <ul aria-label="Attachments" className="mt-2 flex flex-wrap gap-1.5">
            {step.attachments.map((file) => (
              <FileChip key={file.name} file={file} />
            ))}
          </ul>
        )}
      </>
    );
  }
  if (step.kind === "model") {
    return (
      <div className="space-y-2">
        {step.text.trim() !== "" && <Markdown text={step.text} />}
        <Rewritten by={step.editedBy} />
        <Shortfall step={step} />
        {step.usage && <StepUsage usage={step.usage} />}
      </div>
    );
  }
  return (
    <div className="space-y-4">
      {step.actions.map((action) => (
        <ActionRecord key={action.id} action={action} />
      ))}
      <Section title="Arguments, as the model wrote them">
        <ValueView value={step.args} />
      </Section>
      {step.result && (
        <Section title={step.result.isError ? "Error" : "Result"}>
          <CallResult step={step} result={step.result} />
          <Rewritten by={step.result.editedBy} />
        </Section>
      )}
    </div>
  );
}
