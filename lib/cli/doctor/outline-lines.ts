import type { AgentOutline, RuleView } from "@/lib/domain/agent";
import { formatDuration } from "@/lib/domain/format-time";
import { spellInvisible } from "@/lib/domain/invisible-characters";

function ruleWords(rule: RuleView | null): string {
  if (!rule) return "runs unasked";
  const terms = [
    rule.allowedDecisions.join(", "),
    rule.conditional && "only when its condition holds",
    rule.approvals > 1 && `${rule.approvals} approvals`,
    ...rule.reviewers.map((list) => `by ${list.join(" or ")}`),
    !rule.selfApproval && "no self-approval",
    rule.expiresInMs !== null && `expires in ${formatDuration(rule.expiresInMs)}`,
  ];
  return `GATED: ${terms.filter(Boolean).join("; ")}`;
}

/** Every tool of an agent and of its subagents, with its rule. */
export function outlineLines({ tools, subagents }: AgentOutline): string[] {
  const width = Math.max(0, ...tools.map(({ name }) => name.length));
  const own = tools.map(({ name, rule, source }) => {
    const from = source.type === "mcp" ? ` (from ${source.server})` : "";
    return `${spellInvisible(name).padEnd(width)}  ${ruleWords(rule)}${from}`;
  });
  const below = subagents.flatMap((subagent) =>
    "trusted" in subagent
      ? [`subagent ${subagent.name}: trusted, so its tools are not gated`]
      : [`subagent ${subagent.name}:`, ...outlineLines(subagent).map((line) => `  ${line}`)],
  );
  return [...own, ...below];
}
