import type { ToolCallRequest } from "langchain";
import type { JsonObject } from "@/lib/domain/json";
import { humanize, oneLine, storable } from "@/lib/domain/text";
import { log } from "@/lib/infra/log";
import type { Call, Rule } from "../config";
import type { Proposal } from "../run/run-contract";
import { allowedByAll, durationMs } from "./rules";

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

export function strictestTerms(asking: Rule[]): Pick<Proposal, "terms" | "expiresInMs"> {
  const deadlines = asking.flatMap(({ expiresIn }) => (expiresIn === undefined ? [] : durationMs(expiresIn)));
  return {
    expiresInMs: deadlines.length > 0 ? Math.min(...deadlines) : null,
    terms: {
      allowedDecisions: allowedByAll(asking),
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
export async function evaluateRules(
  rules: Rule[],
  request: ToolCallRequest,
  tool: string,
  args: JsonObject,
): Promise<Pick<Proposal, "summary" | "terms" | "expiresInMs">> {
  // Each function gets a copy, so that none can change what the reviewer sees or the tool gets.
  const call = (): Call => ({ id: request.toolCall.id ?? "", name: tool, args: structuredClone(args) });
  const verdicts = await Promise.all(
    rules.map(
      ({ when }) => when && attempt("when", tool, () => when({ ...request, ...call(), toolCall: call() })),
    ),
  );
  const asking = rules.filter((_, i) => verdicts[i] !== false);

  const { description } = rules.findLast((rule) => rule.description !== undefined) ?? {};
  const described =
    typeof description === "function"
      ? await attempt("description", tool, () => description(call(), request.state, request.runtime))
      : description;
  const summary = (typeof described === "string" && described.trim()) || plainSummary(tool, args);

  return { summary: storable(summary.slice(0, SUMMARY_LENGTH)), ...strictestTerms(asking) };
}
