import type { z } from "zod";
import { jsonSchemaErrors } from "@/lib/agent/gate/json-schema";
import { type ActionView, type DecisionInput, decisionSchema } from "@/lib/domain/action";
import { AppError, describeFields, parseInput } from "@/lib/domain/errors";
import { fromJsonText, type Json, jsonEqual } from "@/lib/domain/json";
import { roundedNumbers } from "@/lib/domain/limits";
import type { Actor } from "@/lib/domain/people";
import { transaction } from "@/lib/infra/database";
import { type ActionRow, assertOpenTo, currentArgs, type Draft } from "../ledger/action-row";
import { apply } from "../ledger/ledger";
import { actionView } from "./action-views";
import { draftEdit, isTransformed } from "./draft-edit";
import { findAction } from "./find-action";
import { previewSigned } from "./preview-action";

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
  return actionView(actor, await transaction((tx) => apply(tx, row.id, command)));
}
