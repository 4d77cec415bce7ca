import { ShieldCheck, ShieldOff } from "lucide-react";
import type { ReactNode } from "react";
import { LongText } from "@/components/content/long-text";
import { VisibleText } from "@/components/content/visible-text";
import { Badge } from "@/components/ui/badge";
import { Disclosure } from "@/components/ui/disclosure";
import { type AgentOutline, countTools, type RuleView, type ToolView } from "@/lib/domain/agent";
import { formatDuration } from "@/lib/domain/format-time";
import { humanize, oneLine } from "@/lib/domain/text";
import { Part } from "./part";

function ruleInWords({
  allowedDecisions,
  approvals,
  reviewers,
  selfApproval,
  expiresInMs,
}: RuleView): string {
  return [
    humanize(allowedDecisions.join(", ")),
    approvals > 1 && `${approvals} people must approve`,
    ...reviewers.map((list) => `only ${list.join(" or ")}`),
    !selfApproval && "not by the person who asked",
    expiresInMs !== null && `expires after ${formatDuration(expiresInMs)}`,
  ]
    .filter(Boolean)
    .join(" · ");
}

function Gate({ tool: { rule, source } }: { tool: ToolView }): ReactNode {
  if (rule) {
    return (
      <Badge tone="good">
        <ShieldCheck aria-hidden /> {rule.conditional ? "Some calls need approval" : "Needs approval"}
      </Badge>
    );
  }
  return (
    <Badge tone={source.type === "built_in" ? "neutral" : "warn"}>
      <ShieldOff aria-hidden /> Runs unasked
    </Badge>
  );
}

/** The agent's own tools come before the built-in ones, and ungated before gated. */
const rank = ({ source, rule }: ToolView): number => (source.type === "built_in" ? 2 : 0) + (rule ? 1 : 0);

function ToolList({ tools }: { tools: ToolView[] }): ReactNode {
  return (
    <ul className="divide-y rounded-lg border">
      {tools
        .toSorted((a, b) => rank(a) - rank(b))
        .map((tool) => (
          <li key={tool.name} className="px-3 py-1">
            <Disclosure
              summary={
                <>
                  <code className="max-w-1/2 shrink-0 truncate text-ink text-xs">{tool.name}</code>
                  {tool.source.type !== "config" && (
                    <span className="max-w-1/4 shrink-0 truncate text-xs">
                      {tool.source.type === "mcp" ? `MCP: ${tool.source.server}` : "built in"}
                    </span>
                  )}
                  <span className="flex-1 truncate max-sm:invisible">
                    {tool.source.type !== "built_in" && <VisibleText text={oneLine(tool.description, 120)} />}
                  </span>
                  <Gate tool={tool} />
                </>
              }
            >
              <LongText text={tool.description || "It has no description."} limit={1200} />
            </Disclosure>
            {tool.rule && (
              <p className="pb-1 pl-5 text-muted text-xs wrap-anywhere">{ruleInWords(tool.rule)}</p>
            )}
          </li>
        ))}
    </ul>
  );
}

function Subagent({ subagent }: { subagent: AgentOutline["subagents"][number] }): ReactNode {
  const counts = "trusted" in subagent ? undefined : countTools(subagent);
  return (
    <Disclosure
      summary={
        <>
          <span className="max-w-1/2 shrink-0 truncate font-medium text-ink">{subagent.name}</span>
          <span className="flex-1 truncate">{subagent.description}</span>
          <Badge tone={counts ? "neutral" : "warn"}>
            {counts ? `${counts.gated} of ${counts.gated + counts.ungated} gated` : "Outside the gate"}
          </Badge>
        </>
      }
    >
      <div className="space-y-4">
        <LongText text={subagent.description} />
        {"trusted" in subagent ? (
          <p className="text-muted">
            The config marks it as trusted, so its tool calls are not reviewed here.
          </p>
        ) : (
          <AgentOutlineView outline={subagent} nested />
        )}
      </div>
    </Disclosure>
  );
}

export function AgentOutlineView({
  outline,
  nested,
}: {
  outline: AgentOutline;
  nested?: boolean;
}): ReactNode {
  const { model, tools, subagents, skills, systemPrompt } = outline;
  return (
    <>
      <Part title="Model" nested={nested}>
        <p className="wrap-anywhere">{model}</p>
      </Part>
      <Part title="Tools" nested={nested}>
        <ToolList tools={tools} />
      </Part>
      {subagents.length > 0 && (
        <Part title="Subagents" nested={nested}>
          <ul className="divide-y rounded-lg border">
            {subagents.map((subagent) => (
              <li key={subagent.name} className="px-3 py-1">
                <Subagent subagent={subagent} />
              </li>
            ))}
          </ul>
        </Part>
      )}
      {skills.length > 0 && (
        <Part title="Skills" nested={nested}>
          <LongText text={skills.join("\n")} />
        </Part>
      )}
      {systemPrompt && (
        <Part title="System prompt" nested={nested}>
          <LongText text={systemPrompt} className="rounded-lg border bg-subtle px-3 py-2" />
        </Part>
      )}
    </>
  );
}
