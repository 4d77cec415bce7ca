import { z } from "zod";
import { DECISION_TYPES, type DecisionType } from "@/lib/domain/action";
import type { RequestPlace } from "@/lib/domain/approval-request";
import { describeFields, StartupError, toFieldErrors } from "@/lib/domain/errors";
import { ROLES } from "@/lib/domain/people";
import { VIEWS } from "@/lib/domain/risk/mark";
import type { InterruptOn, Rule } from "../config";

/** Each gated tool's rules, its ancestors' first. All of them apply. */
export type Rules = ReadonlyMap<string, Rule[]>;

const UNIT_MS = { ms: 1, s: 1_000, m: 60_000, h: 3_600_000, d: 86_400_000 };
const LONGEST_MS = 3_650 * UNIT_MS.d;

/** NaN if it is not a duration. */
export function durationMs(duration: number | string): number {
  if (typeof duration === "number") return duration;
  const [, amount, unit] = /^(\d+(?:\.\d+)?) ?(ms|s|m|h|d)$/.exec(duration.trim()) ?? [];
  return Number(amount) * UNIT_MS[unit as keyof typeof UNIT_MS];
}

const aFunction = z.custom((value) => typeof value === "function", "Give a function");

const people = z
  .array(
    z.union(
      [z.enum(ROLES).extract(["reviewer", "admin"]), z.email()],
      "Give reviewer, admin or an email address",
    ),
  )
  .min(1);

// Strict, because a misspelt option would leave a rule weaker than its author thinks.
const ruleSchema = z.strictObject({
  allowedDecisions: z.array(z.enum(DECISION_TYPES)).min(1).optional(),
  description: z.union([z.string(), aFunction], "Give text or a function").optional(),
  when: aFunction.optional(),
  preview: aFunction.optional(),
  show: z
    .record(
      z.string(),
      z.enum(VIEWS, `Give one of ${VIEWS.join(", ")}`),
      'Give a view for each argument, as in { query: "sql" }',
    )
    .optional(),
  approvals: z.number().int().min(1).optional(),
  reviewers: people.optional(),
  answeredBy: people.optional(),
  selfApproval: z.boolean().optional(),
  expiresIn: z
    .union([z.number(), z.string()])
    .refine(
      (value) => durationMs(value) > 0 && durationMs(value) <= LONGEST_MS,
      'Give a time like "90s", "15m", "4h" or "2d"',
    )
    .optional(),
  rejectReasons: z.array(z.string()).optional(),
  addedAtRunTime: z.boolean().optional(),
  argsSchema: z.unknown().optional(),
});

export function allowedByAll(rules: Rule[]): DecisionType[] {
  const [first = DECISION_TYPES, ...others] = rules.flatMap(({ allowedDecisions: list }) =>
    list ? [list] : [],
  );
  return [...new Set(first)].filter((type) => others.every((list) => list.includes(type)));
}

function problemWith(rules: Rule[]): string | undefined {
  const parsed = ruleSchema.safeParse(rules.at(-1));
  if (!parsed.success) return describeFields(toFieldErrors(parsed.error.issues));
  const allowed = allowedByAll(rules);
  if (allowed.length === 0) return "it allows no decision that its parent's rule also allows";
  if (rules.some(({ approvals = 1 }) => approvals > 1) && !allowed.includes("approve")) {
    return 'several approvals need "approve" among its allowedDecisions';
  }
}

/** A subagent's rules add to its parent's. Only an explicit `false` lifts one. */
export function addRules(inherited: Rules, own: InterruptOn | undefined, owner: string): Rules {
  const rules = new Map(inherited);
  for (const [tool, entry] of Object.entries(own ?? {})) {
    if (entry === false) {
      rules.delete(tool);
      continue;
    }
    const all = [...(inherited.get(tool) ?? []), entry === true ? {} : entry];
    const problem = problemWith(all);
    if (problem) throw new StartupError(`The rule for ${tool} in ${owner} is not valid: ${problem}.`);
    rules.set(tool, all);
  }
  return rules;
}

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
