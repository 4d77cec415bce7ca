import { callGist } from "@/lib/domain/call-gist";
import { fromJsonText } from "@/lib/domain/json";
import type { ActionContext } from "@/lib/domain/review";
import type { ModelBody, ToolBody, ToolResult, UserBody } from "@/lib/domain/step";
import { db } from "@/lib/infra/database";
import type { Prisma, Step, Thread } from "@/lib/infra/generated/client";
import type { ActionRow } from "../ledger/action-row";
import { stepSources } from "../steps/lineage";
import { readSteps } from "../steps/read-steps";

export type Reasons = Pick<
  ActionContext,
  "request" | "delegation" | "said" | "saidRewrittenBy" | "read" | "readOmitted"
>;

export const NO_REASONS: Reasons = {
  request: null,
  delegation: null,
  said: null,
  saidRewrittenBy: null,
  read: [],
  readOmitted: 0,
};

const RESULTS_SHOWN = 6;
const RESULT_CHARACTERS = 20_000;

function toRead(step: Step): Reasons["read"][number] {
  const { tool, args } = fromJsonText<ToolBody>(step.body);
  const { text, isError, editedBy: rewrittenBy = null } = fromJsonText<ToolResult>(step.result ?? "");
  const cut = text.length > RESULT_CHARACTERS;
  return {
    id: step.id,
    tool,
    args: callGist(tool, args),
    text: text.slice(0, RESULT_CHARACTERS),
    isError,
    cut,
    rewrittenBy,
  };
}

/** What led to a call: the request, and what the agent or subagent that made it had read and said. */
export async function actionReasons(row: ActionRow, thread: Thread): Promise<Reasons> {
  const latest = async (where: Prisma.StepWhereInput): Promise<Step | undefined> =>
    (await readSteps(thread, { where, order: "desc", take: 1 }))[0];
  const byId = async (id: string | null | undefined): Promise<Step | undefined> =>
    id ? latest({ id }) : undefined;

  const reply = await byId(row.batchId);
  const [request, task] = await Promise.all([
    latest({ kind: "user", ...(reply ? { seq: { lt: reply.seq } } : { createdAt: { lte: row.createdAt } }) }),
    byId(reply?.parentId),
  ]);
  const found = { ...NO_REASONS, request: request ? fromJsonText<UserBody>(request.body) : null };
  if (!reply) return found;

  const where: Prisma.StepWhereInput = {
    kind: "tool",
    parentId: reply.parentId,
    seq: { gt: request?.seq, lt: reply.seq },
    result: { not: null },
  };
  const read = await readSteps(thread, { where, order: "desc", take: RESULTS_SHOWN });
  const total =
    read.length < RESULTS_SHOWN
      ? read.length
      : await db().step.count({ where: { ...where, OR: stepSources(thread) } });
  const delegation = task && fromJsonText<ToolBody>(task.body).args.description;
  const said = fromJsonText<ModelBody>(reply.body);
  return {
    ...found,
    delegation: typeof delegation === "string" ? delegation : null,
    said: said.text.trim() || null,
    saidRewrittenBy: said.editedBy ?? null,
    read: read.reverse().map(toRead),
    readOmitted: total - read.length,
  };
}
