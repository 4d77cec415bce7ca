import { z } from "zod";
import { jsonSchemaErrors } from "@/lib/agent/schema/json-schema";
import { type ActionView, type DecisionInput, decisionSchema, RESOLUTIONS } from "@/lib/domain/action";
import { AppError, describeFields, parseInput } from "@/lib/domain/errors";
import { fromJsonText, type Json, jsonEqual } from "@/lib/domain/json";
import { roundedNumbers, textSchema } from "@/lib/domain/limits";
import { type Actor, requirePermission } from "@/lib/domain/people";
import { type BulkDecision, type BulkOutcome, bulkOutcome, MAX_BULK_ACTIONS } from "@/lib/domain/review";
import { type ActionRow, assertOpenTo, currentArgs, type Draft } from "../ledger/action-row";
import { apply } from "../ledger/ledger";
import { toErrorBody } from "../to-error-body";
import { draftEdit, isTransformed } from "./draft-edit";
import { previewSigned } from "./preview-action";
import { actionView, findAction } from "./read-actions";

type Decision = z.output<typeof decisionSchema>;

/** The reason, response or answer, if there is one. */
function replyOf(row: ActionRow, decision: Decision): Json | undefined {
  if (decision.type !== "respond") return decision.message?.trim() ? decision.message : undefined;
  const reply = decision.value === undefined ? (decision.message ?? "") : decision.value;
  const fields = roundedNumbers(reply);
  if (row.kind === "question" && row.schema)
    fields.push(...jsonSchemaErrors(reply, fromJsonText(row.schema)));
  if (fields.length > 0) throw new AppError("invalid", describeFields(fields), fields);
  return reply;
}

async function editOf(row: ActionRow, decision: Decision): Promise<(Draft & { seen: boolean }) | undefined> {
  if (decision.type !== "edit") return;
  const { args, expectedArgs } = decision;
  const draft = await draftEdit(row, args);
  return {
    ...draft,
    seen: expectedArgs ? jsonEqual(draft.args, expectedArgs) : !isTransformed(row, args, draft),
  };
}

/** Whatever runs the user's code comes first. The ledger then checks again that the action is as it was read. */
export async function decideAction(
  actor: Actor,
  input: { actionId: string; decision: DecisionInput },
): Promise<ActionView> {
  const row = await findAction(actor, input.actionId);
  const decision = parseInput(decisionSchema, input.decision);
  const { type, revision } = decision;
  assertOpenTo(actor, row, type, revision);
  const value = replyOf(row, decision);
  const edit = await editOf(row, decision);
  const preview =
    type === "approve" || type === "edit"
      ? await previewSigned(actor, row, edit?.args ?? currentArgs(row), decision.previewId)
      : undefined;
  const command = { type: "decide", actor, decision: type, revision, value, edit, preview } as const;
  return actionView(actor, await apply(row, command));
}

const decideActionsSchema = z.object({
  type: z.enum(["approve", "reject"]),
  message: textSchema.optional(),
  items: z.array(z.object({ actionId: z.string(), revision: z.number() })).max(MAX_BULK_ACTIONS),
});

/** Each action gets a decision of its own, so one that is refused does not hold back the rest. */
export async function decideActions(actor: Actor, input: BulkDecision): Promise<BulkOutcome[]> {
  requirePermission(actor, "decide");
  const { type, message, items } = parseInput(decideActionsSchema, input);
  const outcomes: BulkOutcome[] = [];
  for (const { actionId, revision } of items) {
    const decision = { type, message, revision };
    const refused = (error: unknown): BulkOutcome => ({ actionId, error: toErrorBody(error) });
    outcomes.push(await decideAction(actor, { actionId, decision }).then(bulkOutcome, refused));
  }
  return outcomes;
}

export const resolveActionSchema = z.object({
  outcome: z.enum(RESOLUTIONS),
  attempt: z
    .number()
    .int()
    .min(1)
    .nullish()
    .describe("The attempt that this settles. Without it, `retry` applies only to the first"),
  revision: z
    .number()
    .int()
    .min(1)
    .optional()
    .describe("What a `retry` is to run. By default, what that attempt ran"),
  startedAt: z.string().nullish().describe("Names the attempt by its start, in place of `attempt`"),
});

/** A `retry` that names nothing may be a duplicate, so it is never taken to mean a later attempt. */
function attemptMeant(
  row: ActionRow,
  { outcome, attempt, startedAt }: z.output<typeof resolveActionSchema>,
): number {
  if (attempt) return attempt;
  if (startedAt) return startedAt === row.startedAt?.toISOString() ? row.attempt : 0;
  return outcome === "retry" ? 1 : row.attempt;
}

/** A person says what became of a call whose outcome is unknown. */
export async function resolveAction(
  actor: Actor,
  input: z.input<typeof resolveActionSchema> & { actionId: string },
): Promise<ActionView> {
  const row = await findAction(actor, input.actionId);
  const given = parseInput(resolveActionSchema, input);
  const command = {
    type: "resolve",
    actor,
    outcome: given.outcome,
    revision: given.revision,
    attempt: attemptMeant(row, given),
  } as const;
  return actionView(actor, await apply(row, command));
}
