import { z } from "zod";
import { agents } from "@/lib/agent/registry";
import { whyForbidden } from "@/lib/domain/action";
import { AppError, errorMessage, parseInput } from "@/lib/domain/errors";
import { fromJsonText, isRecord, toJsonText } from "@/lib/domain/json";
import { jsonSchema, pastJsonLimit } from "@/lib/domain/limits";
import { type Actor, requirePermission } from "@/lib/domain/people";
import type { Preview } from "@/lib/domain/review";
import { oneLine } from "@/lib/domain/text";
import { db } from "@/lib/infra/database";
import { redact } from "@/lib/infra/redact";
import { currentArgs, findAction, subjectOf } from "./action-rows";
import { validArgs } from "./valid-args";

const TIME_LIMIT_SECONDS = 5;

export const previewActionSchema = z.object({
  /** An edit that has not been sent. By default, the current arguments. */
  args: jsonSchema.optional(),
});

function timedOut(signal: AbortSignal): Promise<never> {
  return new Promise((_, reject) =>
    signal.addEventListener("abort", () =>
      reject(new Error(`It took more than ${TIME_LIMIT_SECONDS} seconds.`)),
    ),
  );
}

function toPreview(result: unknown): Preview {
  if (!isRecord(result) || !("before" in result || "after" in result)) {
    throw new Error("The rule's preview must return { before, after }.");
  }
  const problem = pastJsonLimit(result);
  if (problem) throw new Error(`The rule's preview is too large. ${problem}.`);
  return fromJsonText<Preview>(toJsonText({ before: result.before ?? null, after: result.after ?? null }));
}

/** Runs the rule's read-only `preview`. It is the user's code, so it is timed and its errors are reported. */
export async function previewAction(
  actor: Actor,
  input: z.input<typeof previewActionSchema> & { actionId: string },
): Promise<Preview> {
  const row = await findAction(db(), actor, input.actionId);
  requirePermission(actor, "readAllActions");
  const { args: edited } = parseInput(previewActionSchema, input);
  const preview = agents.get().get(row.agent)?.findTool(row.subagentPath, row.tool)?.preview;
  if (!preview || row.kind !== "approval")
    throw new AppError("not_found", "This action's rule has no preview.");
  if (row.status !== "pending") throw new AppError("conflict", "This action is no longer pending.");
  const subject = subjectOf(row);
  // Otherwise the preview would be a way to look up anything that the tool can reach.
  if (
    edited !== undefined &&
    (whyForbidden(actor, subject, "edit") || !subject.terms.allowedDecisions.includes("edit"))
  ) {
    throw new AppError("forbidden", "Only someone who may edit this action can preview other arguments.");
  }
  const args = edited === undefined ? currentArgs(row) : await validArgs(row, edited);
  const signal = AbortSignal.timeout(TIME_LIMIT_SECONDS * 1000);
  try {
    return toPreview(await Promise.race([preview(args, { signal }), timedOut(signal)]));
  } catch (error) {
    throw new AppError("unavailable", oneLine(redact(errorMessage(error)), 300));
  }
}
