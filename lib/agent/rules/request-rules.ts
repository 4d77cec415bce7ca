import type { RequestPlace } from "@/lib/domain/approval-request";
import type { Rule } from "../config";

/** The rules that one agent or subagent has for a tool. */
export type RuleBook = (tool: string) => Rule[];

/** Each list of people whom a rule names to answer for this tool. A person must be on every one. */
export function answerers(rulesOf: RuleBook, tool: string): string[][] {
  return rulesOf(tool).flatMap(({ answeredBy }) =>
    answeredBy ? [answeredBy.map((one) => one.toLowerCase())] : [],
  );
}

/** What holds for an action. One that code asked for with `interrupt()` always needs a person. */
export function rulesOfAction(rulesOf: RuleBook, tool: string, request: RequestPlace | null): Rule[] {
  if (!request) return rulesOf(tool);
  const named = answerers(rulesOf, request.askedBy).map((reviewers) => ({ reviewers }));
  return [{ allowedDecisions: request.allowed }, ...named, ...rulesOf(tool)];
}
