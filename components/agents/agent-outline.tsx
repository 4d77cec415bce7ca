import type { ReactNode } from "react";
import { LongText } from "@/components/content/long-text";
import { Badge } from "@/components/ui/badge";
import { Disclosure } from "@/components/ui/disclosure";
import { type AgentOutline, countTools } from "@/lib/domain/agent";
import { Part } from "./part";
import { ToolList } from "./tool-list";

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
