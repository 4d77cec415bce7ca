import type { Interrupt } from "@langchain/langgraph";
import type { Terms } from "@/lib/domain/action";
import { readApprovalRequest, requestKey } from "@/lib/domain/approval-request";
import { fromJsonText, isJsonObject, type Json, type JsonObject, toJsonText } from "@/lib/domain/json";
import { readCall } from "@/lib/domain/risk/read-call";
import { evaluateRules, factsOutsideCall, toSummary } from "../rules/evaluate-rules";
import { answerers, type RuleBook, rulesOfAction } from "../rules/rules";
import type { CallSite, Proposal } from "./run-contract";

/**
 * Who raised an interrupt. With a `callKey` it is a tool, which the gate enters for each answer. With a
 * `subagent` it is code inside that one, other than a tool call.
 */
export type Asker = { site: CallSite; callKey: string | null; subagent?: string };

export type Surroundings = { rulesIn(subagentPath: string[]): RuleBook; state: object; context: object };

const TEXT_KEYS = ["question", "message", "prompt", "text", "description"];
const PLAIN = { input: null, schemaHash: null, files: null, repeatable: false } as const;

export const MIDDLEWARE: CallSite = { tool: "middleware", subagentPath: [], stepId: null, batchId: null };

/** A value that is not an object becomes `{ question }`. */
async function question(
  value: Json,
  site: CallSite,
  rulesOf: RuleBook,
): Promise<Omit<Proposal, "key" | "schema">> {
  const args = isJsonObject(value) ? value : { question: value };
  const text = TEXT_KEYS.map((key) => args[key]).find((field) => typeof field === "string");
  const terms: Terms = {
    allowedDecisions: ["respond"],
    approvals: 1,
    reviewers: answerers(rulesOf, site.tool),
    selfApproval: true,
    rejectReasons: [],
  };
  const summary = toSummary(text?.trim() || `${site.tool} has a question`);
  const verdict = {
    summary,
    terms,
    expiresInMs: null,
    reading: await readCall({ tool: "", args, show: {} }),
  };
  return { ...site, ...PLAIN, ...verdict, kind: "question", callKey: null, args };
}

/** An `interrupt()` as actions: a question, or an approval for each call that it asks about. */
export async function interruptActions(
  interrupt: Interrupt,
  { site, callKey, subagent }: Asker,
  { rulesIn, state, context }: Surroundings,
): Promise<Proposal[]> {
  const { id: interruptId = "" } = interrupt;
  const value = fromJsonText<Json>(toJsonText(interrupt.value));
  const answerSchema =
    "response_schema" in interrupt ? ((interrupt.response_schema as JsonObject) ?? null) : null;
  const asked = readApprovalRequest(value, answerSchema);
  if (!asked)
    return [
      {
        ...(await question(value, site, rulesIn(site.subagentPath))),
        key: interruptId,
        schema: answerSchema,
      },
    ];

  const { shape, calls } = asked;
  const subagentPath = subagent ? [...site.subagentPath, subagent] : site.subagentPath;
  const [rulesOf, askedBy] = [rulesIn(subagentPath), subagent ? MIDDLEWARE.tool : site.tool];
  return Promise.all(
    calls.map(async ({ tool, args, description, allowed, schema }, index) => {
      const request = { interruptId, shape, index, count: calls.length, allowed, askedBy };
      // Its own words come first, so that a rule's replace them.
      const rules = [{ description, when: () => false }, ...rulesOfAction(rulesOf, tool, request)];
      const facts = { tool, args, input: null, schema, ...factsOutsideCall(state, context) };
      const key = requestKey(interruptId, index);
      const verdict = await evaluateRules(rules, facts);
      return {
        ...site,
        ...PLAIN,
        ...verdict,
        kind: "approval",
        subagentPath,
        key,
        callKey,
        request,
        tool,
        args,
        schema,
      };
    }),
  );
}
