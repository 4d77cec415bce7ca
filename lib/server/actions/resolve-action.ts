import { z } from "zod";
import { type ActionView, RESOLUTIONS } from "@/lib/domain/action";
import { parseInput } from "@/lib/domain/errors";
import type { Actor } from "@/lib/domain/people";
import { transaction } from "@/lib/infra/database";
import type { ActionRow } from "../ledger/action-row";
import { apply } from "../ledger/ledger";
import { actionView } from "./action-views";
import { findAction } from "./find-action";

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
  return actionView(actor, await transaction((tx) => apply(tx, row.id, command)));
}
