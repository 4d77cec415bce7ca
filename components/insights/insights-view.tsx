import type { ReactNode } from "react";
import { Panel } from "@/components/ui/panel";
import { formatDuration } from "@/lib/domain/format-time";
import type { Insights } from "@/lib/domain/insights";
import { plural } from "@/lib/domain/text";
import { formatCost } from "@/lib/domain/usage";
import { BarRows } from "./bar-rows";
import { DayChart } from "./day-chart";
import { Findings } from "./findings";
import { ToolRates } from "./tool-rates";

const whole = (value: number): string => value.toLocaleString("en");
const compact = (value: number): string => value.toLocaleString("en", { notation: "compact" });
const duration = (ms: number | null): string => (ms === null ? "–" : formatDuration(ms));

/** Drawn on the server, so the charts cost the browser no script. */
export function InsightsView({ insights }: { insights: Insights }): ReactNode {
  const { backlog, decisions, daily, tools, agents, findings } = insights;
  const figures = {
    "Waiting now": whole(backlog.count),
    "Longest wait now": duration(backlog.oldestMs),
    "Median time to decision": duration(decisions.medianMs),
    "9 in 10 decided within": duration(decisions.p90Ms),
  };
  const byDay = (key: "waiting" | "decided" | "medianMs") =>
    daily.map((each) => ({ day: each.day, value: each[key] }));
  const noCalls = agents.length === 0 && (
    <p className="text-muted">No model reported its usage in this period.</p>
  );
  return (
    <>
      <dl className="grid grid-cols-2 gap-4 lg:grid-cols-4">
        {Object.entries(figures).map(([label, figure]) => (
          <div key={label} className="rounded-lg border px-4 py-3">
            <dt className="text-muted">{label}</dt>
            <dd className="font-semibold text-xl tabular-nums tracking-tight">{figure}</dd>
          </div>
        ))}
      </dl>
      <Findings findings={findings} />
      <div className="grid gap-4 lg:grid-cols-2">
        <Panel title="Backlog" about="Pending at the end of each day, in UTC.">
          <DayChart what="Backlog by day" days={byDay("waiting")} format={whole} />
        </Panel>
        <Panel title="Age of the backlog" about="How long each action that needs a person has waited.">
          <BarRows
            rows={backlog.ages.map(({ label, count }) => ({ label, value: count, text: whole(count) }))}
          />
        </Panel>
        <Panel title="Decisions" about={`${plural(decisions.count, "call")} decided in this period.`}>
          <DayChart what="Decisions by day" days={byDay("decided")} format={whole} />
        </Panel>
        <Panel title="Time to decision" about="Each day's median, from proposal to final decision.">
          <DayChart what="Median time to decision by day" days={byDay("medianMs")} format={formatDuration} />
        </Panel>
      </div>
      <Panel title="Decisions by tool">
        <ToolRates tools={tools} />
      </Panel>
      <div className="grid gap-4 lg:grid-cols-2">
        <Panel title="Tokens by agent">
          {noCalls || (
            <BarRows
              rows={agents.map(({ agent, inputTokens, outputTokens }) => ({
                label: agent,
                value: inputTokens + outputTokens,
                text: `${compact(inputTokens)} in, ${compact(outputTokens)} out`,
              }))}
            />
          )}
        </Panel>
        <Panel title="Estimated cost by agent">
          {noCalls || (
            <BarRows
              rows={agents.map(({ agent, cost, unpricedCalls }) => ({
                label: agent,
                value: cost ?? 0,
                text: [
                  cost !== null && formatCost(cost),
                  unpricedCalls > 0 && `${plural(unpricedCalls, "call")} with no known price`,
                ]
                  .filter(Boolean)
                  .join(", and "),
              }))}
            />
          )}
        </Panel>
      </div>
    </>
  );
}
