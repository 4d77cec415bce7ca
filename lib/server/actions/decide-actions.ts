import { z } from "zod";
import { parseInput } from "@/lib/domain/errors";
import { textSchema } from "@/lib/domain/limits";
import { type Actor, requirePermission } from "@/lib/domain/people";
import { type BulkDecision, type BulkOutcome, MAX_BULK_ACTIONS } from "@/lib/domain/review";
import { toErrorBody } from "../to-error-body";
import { decideAction } from "./decide-action";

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
    const error = await decideAction(actor, { actionId, decision }).then(() => null, toErrorBody);
    outcomes.push({ actionId, error });
  }
  return outcomes;
}
