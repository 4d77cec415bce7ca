import type { ToolCallRequest } from "langchain";
import type { Values, Verdict } from "@/lib/domain/action";
import type { JsonObject } from "@/lib/domain/json";
import type { McpClaims, Show } from "@/lib/domain/risk/mark";
import { readCall } from "@/lib/domain/risk/read-call";
import { showInSchema } from "@/lib/domain/risk/show-in-schema";
import { humanize, oneLine, storable } from "@/lib/domain/text";
import { log } from "@/lib/infra/log";
import type { Call, Rule } from "../config";
import { allowedByAll, durationMs } from "./rules";

/** All that rules are told about a call. */
export type Facts = Values & {
  tool: string;
  callId?: string;
  schema?: JsonObject | null;
  mcp?: McpClaims | null;
  around: Omit<ToolCallRequest, "toolCall">;
};

const SUMMARY_LENGTH = 2_000;
const FILE_TOOLS = ["write_file", "edit_file", "delete"];
/** A rule's function that takes longer counts as having thrown. */
const PATIENCE_MS = 10_000;

/** Gives nothing if the user's function throws or hangs. */
async function attempt<T>(name: string, tool: string, work: () => T | Promise<T>): Promise<T | undefined> {
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<never>((_, reject) => {
    timer = setTimeout(() => reject(new Error("It did not answer in time")), PATIENCE_MS);
  });
  try {
    return await Promise.race([work(), late]);
  } catch (error) {
    log.warn({ err: error, tool }, `A rule's ${name} failed`);
    return undefined;
  } finally {
    clearTimeout(timer);
  }
}

function plainSummary(tool: string, args: JsonObject): string {
  // The card shows the rest as a diff.
  if (FILE_TOOLS.includes(tool) && typeof args.file_path === "string")
    return `${humanize(tool)} ${args.file_path}`;
  const values = Object.entries(args)
    .filter(([, value]) => typeof value !== "object")
    .slice(0, 3)
    .map(([key, value]) => `${humanize(key).toLowerCase()} ${oneLine(String(value), 60)}`);
  return values.length > 0 ? `${humanize(tool)}: ${values.join(", ")}` : humanize(tool);
}

export const toSummary = (text: string): string => storable(text.slice(0, SUMMARY_LENGTH));

/** Where no call is under way, a rule that reads more of the runtime than its context throws, and so asks. */
export function factsOutsideCall(state: object, context: object): Pick<Facts, "around"> {
  const runtime = new Proxy(
    { context },
    {
      get(known, key) {
        if (key in known) return Reflect.get(known, key);
        throw new Error(`runtime.${String(key)} exists only while the agent makes a call`);
      },
    },
  );
  return { around: { state, runtime } as Facts["around"] };
}

export function strictestTerms(asking: Rule[]): Omit<Verdict, "summary" | "reading"> {
  const allowed = allowedByAll(asking);
  const deadlines = asking.flatMap(({ expiresIn }) => (expiresIn === undefined ? [] : durationMs(expiresIn)));
  return {
    expiresInMs: deadlines.length > 0 ? Math.min(...deadlines) : null,
    terms: {
      allowedDecisions: allowed.length > 0 ? allowed : ["reject"],
      approvals: Math.max(0, ...asking.map(({ approvals = 1 }) => approvals)),
      reviewers: asking.flatMap(({ reviewers }) =>
        reviewers ? [reviewers.map((one) => one.toLowerCase())] : [],
      ),
      selfApproval: asking.every((rule) => rule.selfApproval !== false),
      rejectReasons: [...new Set(asking.flatMap((rule) => rule.rejectReasons ?? []).map(storable))],
    },
  };
}

/** Applies a tool's rules to one call. Where several ask for a person, the strictest of each term holds. */
export async function evaluateRules(rules: Rule[], facts: Facts): Promise<Verdict> {
  const { tool, callId: id = "", args, input, around } = facts;
  // Each function gets a copy, so that none can change what the reviewer sees or the tool gets.
  const call = (values: JsonObject): Call => ({ id, name: tool, args: structuredClone(values) });
  // A threshold may have been written for either side of a schema's transform.
  const sides = input ? [args, input] : [args];
  async function asks({ when }: Rule): Promise<boolean> {
    if (!when) return true;
    const ask = (side: JsonObject): unknown =>
      attempt("when", tool, () => when({ ...around, ...call(side), toolCall: call(side) }));
    return (await Promise.all(sides.map(ask))).some((answer) => answer !== false);
  }
  const answers = await Promise.all(rules.map(asks));

  const { description } = rules.findLast((rule) => rule.description !== undefined) ?? {};
  const described =
    typeof description === "function"
      ? await attempt("description", tool, () => description(call(args), around.state, around.runtime))
      : description;
  const summary = (typeof described === "string" && described.trim()) || plainSummary(tool, args);
  const show: Show = Object.assign(showInSchema(facts.schema), ...rules.map((rule) => rule.show));
  const reading = await readCall({ tool, args, show }, facts.mcp);
  return { summary: toSummary(summary), reading, ...strictestTerms(rules.filter((_, i) => answers[i])) };
}
