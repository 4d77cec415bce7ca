import clsx from "clsx";
import { Bot, ChevronRight } from "lucide-react";
import { type ReactNode, useState } from "react";
import { VisibleText } from "@/components/content/visible-text";
import { awaitsPerson } from "@/lib/domain/review";
import { callsIn, type StepNode, type ToolStep } from "@/lib/domain/step";
import { plural } from "@/lib/domain/text";

type Props = { step: ToolStep; nodes: StepNode[]; children: ReactNode };

/** What a subagent did. It starts folded if it had finished and asked no one, and never hides what waits for a person. */
export function SubagentActivity({ step, nodes, children }: Props): ReactNode {
  const calls = callsIn(nodes);
  const actions = calls.flatMap((call) => call.actions);
  const [chosen, choose] = useState(!step.result || actions.length > 0);
  const waits = actions.some(awaitsPerson);
  if (waits && !chosen) choose(true);
  return (
    <div className="ml-3.5 space-y-1 border-l pl-3 text-sm">
      <button
        type="button"
        aria-expanded={chosen}
        disabled={waits}
        className="flex min-h-7 max-w-full items-center gap-1.5 rounded text-muted text-xs enabled:hover:text-ink"
        onClick={() => choose(!chosen)}
      >
        <Bot aria-hidden className="size-3.5 shrink-0" />
        <span className="truncate font-medium text-ink">
          <VisibleText text={String(step.args.subagent_type ?? "subagent")} />
        </span>{" "}
        <span className="shrink-0">{plural(calls.length, "tool call")}</span>
        {!waits && (
          <ChevronRight aria-hidden className={clsx("size-3.5 shrink-0 transition", chosen && "rotate-90")} />
        )}
      </button>
      {chosen && children}
    </div>
  );
}
