import type { ReactNode } from "react";
import { ResultView } from "@/components/content/result-view";
import { ValueView } from "@/components/content/value-view";
import { VisibleText } from "@/components/content/visible-text";
import { StatusBadge } from "@/components/review/status-badge";
import { Badge } from "@/components/ui/badge";
import { Disclosure } from "@/components/ui/disclosure";
import { Section } from "@/components/ui/section";
import type { ToolStep } from "@/lib/domain/step";
import { oneLine } from "@/lib/domain/text";

function gist({ args }: ToolStep): string {
  const values = Object.values(args).map((value) =>
    typeof value === "string" ? value : JSON.stringify(value),
  );
  return oneLine(values.join(", "), 120);
}

function CallStatus({ step, live }: { step: ToolStep; live: boolean }): ReactNode {
  const approval = step.actions.find(({ kind }) => kind === "approval");
  if (approval) return <StatusBadge status={approval.status} />;
  if (step.result) return step.result.isError && <Badge tone="bad">Failed</Badge>;
  return live ? <Badge tone="accent">Running</Badge> : <Badge>No result yet</Badge>;
}

/** One line for a call, which opens to its arguments and result. `live` is whether its thread is running. */
export function ToolCall({ step, live }: { step: ToolStep; live: boolean }): ReactNode {
  return (
    <Disclosure
      className="text-sm"
      summary={
        <>
          <code className="max-w-1/2 shrink-0 truncate text-ink text-xs">
            <VisibleText text={step.tool} />
          </code>
          <span className="truncate">
            <VisibleText text={gist(step)} />
          </span>
          <CallStatus step={step} live={live} />
        </>
      }
    >
      <Section title="Arguments, as the model wrote them">
        <ValueView value={step.args} />
      </Section>
      {step.result && (
        <Section title={step.result.isError ? "Error" : "Result"}>
          <ResultView text={step.result.text} />
        </Section>
      )}
    </Disclosure>
  );
}
