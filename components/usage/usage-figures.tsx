import type { ReactNode } from "react";
import { VisibleText } from "@/components/content/visible-text";
import { Disclosure } from "@/components/ui/disclosure";
import { Notice } from "@/components/ui/notice";
import { formatDuration } from "@/lib/domain/format-time";
import type { ModelStep } from "@/lib/domain/step";
import { plural } from "@/lib/domain/text";
import { type Cost, formatCost, type ModelUsage, type TokenCounts, totalTokens } from "@/lib/domain/usage";

const WORDS = {
  cut_off: "This reply reached the model's output limit. Ask it to go on.",
  filtered: "The provider's content filter stopped this reply.",
  empty: "The model ended its turn without a reply.",
};

/** Says what the model was not given, and why its reply stops short. */
export function Shortfall({ step: { shortfall, setAside = [] } }: { step: ModelStep }): ReactNode {
  if (!shortfall && setAside.length === 0) return null;
  return (
    <div className="space-y-2 text-sm wrap-anywhere not-first:mt-2">
      {shortfall && <Notice tone={shortfall === "empty" ? "neutral" : "warn"}>{WORDS[shortfall]}</Notice>}
      {setAside.map((text) => (
        <Notice key={text} tone="warn">
          <VisibleText text={text} />
        </Notice>
      ))}
    </div>
  );
}

export function StepUsage({ usage }: { usage: ModelUsage }): ReactNode {
  return (
    <Disclosure className="text-xs" summary={usageSummary(usage)}>
      <UsageFigures usage={usage} first={["Model", usage.model]} />
    </Disclosure>
  );
}

type Usage = TokenCounts & { latencyMs: number; cost: Cost | null };

/** "5,210 tokens · $0.0031" */
export function usageSummary({ cost, ...tokens }: Usage): string {
  const count = plural(totalTokens(tokens), "token");
  return cost ? `${count} · ${formatCost(cost.input + cost.output)}` : count;
}

function costFigures({ input, output, saved }: Cost): [string, string][] {
  const share = Math.round((100 * saved) / (input + saved));
  const caching: [string, string] =
    saved < 0
      ? ["Spent on filling the cache", formatCost(-saved)]
      : ["Saved by caching", saved === 0 ? "Nothing" : `${formatCost(saved)} (${share}% of input)`];
  return [["Estimated cost", formatCost(input + output)], caching];
}

export function UsageFigures({ usage, first }: { usage: Usage; first: [string, string] }): ReactNode {
  const count = (tokens: number): string => tokens.toLocaleString("en");
  const figures = [
    first,
    ["Input tokens, not cached", count(usage.input)],
    ["Read from the cache", count(usage.cacheRead)],
    ["Written to the cache", count(usage.cacheWrite)],
    ["Output tokens", count(usage.output)],
    ["Time in the model", formatDuration(usage.latencyMs)],
    ...(usage.cost ? costFigures(usage.cost) : [["Estimated cost", "No price is known for this model"]]),
  ];
  return (
    <dl className="grid grid-cols-[auto_1fr] gap-x-6 gap-y-1 tabular-nums">
      {figures.map(([name, value]) => (
        <div key={name} className="contents">
          <dt className="text-muted">{name}</dt>
          <dd className="wrap-anywhere">{value}</dd>
        </div>
      ))}
    </dl>
  );
}
