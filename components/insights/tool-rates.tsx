import type { ReactNode } from "react";
import { formatDuration } from "@/lib/domain/format-time";
import { decidedCalls, type ToolInsight } from "@/lib/domain/insights";
import { plural } from "@/lib/domain/text";

const COLOURS = { approved: "bg-good", edited: "bg-accent", rejected: "bg-bad-solid", answered: "bg-faint" };
const OUTCOMES = Object.keys(COLOURS) as (keyof typeof COLOURS)[];

function Rates({ tool }: { tool: ToolInsight }): ReactNode {
  const decided = decidedCalls(tool);
  const present = OUTCOMES.filter((outcome) => tool[outcome] > 0);
  const facts = [
    plural(decided, "decision"),
    tool.medianMs !== null && `median ${formatDuration(tool.medianMs)}`,
    tool.expired > 0 && `${tool.expired.toLocaleString("en")} expired`,
    tool.letThrough > 0 && `${tool.letThrough.toLocaleString("en")} let through`,
  ];
  return (
    <li className="grid items-center gap-x-4 gap-y-1 py-2.5 last:pb-0 sm:grid-cols-[2fr_3fr]">
      <div className="min-w-0 wrap-anywhere">
        <code className="text-xs">{tool.tool}</code> <span className="text-muted">{tool.agent}</span>
        <p className="text-muted text-xs">{facts.filter(Boolean).join(" · ")}</p>
      </div>
      <div className="space-y-1">
        <div className="flex h-2.5 gap-px overflow-hidden rounded-xs bg-hover">
          {present.map((outcome) => (
            <span key={outcome} style={{ flexGrow: tool[outcome] }} className={COLOURS[outcome]} />
          ))}
        </div>
        <p className="flex flex-wrap gap-x-3 text-muted text-xs tabular-nums">
          {present.map((outcome) => (
            <span key={outcome} title={plural(tool[outcome], "call")} className="flex items-center gap-1">
              <span className={`size-2 rounded-full ${COLOURS[outcome]}`} />
              {Number(((100 * tool[outcome]) / decided).toFixed(1))}% {outcome}
            </span>
          ))}
        </p>
      </div>
    </li>
  );
}

export function ToolRates({ tools }: { tools: ToolInsight[] }): ReactNode {
  if (tools.length === 0) return <p className="text-muted">Nothing was decided in this period.</p>;
  return (
    <ul className="divide-y border-t">
      {tools.map((tool) => (
        <Rates key={`${tool.agent} ${tool.tool}`} tool={tool} />
      ))}
    </ul>
  );
}
