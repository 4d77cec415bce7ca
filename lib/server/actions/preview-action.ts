import { z } from "zod";
import type { Rule } from "@/lib/agent/config";
import { whyForbidden } from "@/lib/domain/action";
import { AppError, errorMessage, parseInput } from "@/lib/domain/errors";
import { fromJsonText, isRecord, type JsonObject, toJsonText } from "@/lib/domain/json";
import { jsonSchema, pastJsonLimit } from "@/lib/domain/limits";
import { type Actor, requirePermission } from "@/lib/domain/people";
import type { Preview, RecordedPreview } from "@/lib/domain/review";
import { oneLine } from "@/lib/domain/text";
import { db } from "@/lib/infra/database";
import { shortHash } from "@/lib/infra/hash";
import { redact } from "@/lib/infra/redact";
import { type ActionRow, currentArgs, subjectOf } from "../ledger/action-row";
import { rulesOf, valuesFor } from "./draft-edit";
import { findAction } from "./read-actions";

const TIME_LIMIT_SECONDS = 5;
/** For one that nobody has asked to see, and that a decision waits for. */
const UNSEEN_LIMIT_SECONDS = 1;

export const previewActionSchema = z.object({
  /** An edit that has not been sent. By default, the current arguments. */
  args: jsonSchema.meta({ type: "object" }).optional(),
});

function timedOut(signal: AbortSignal, seconds: number): Promise<never> {
  return new Promise((_, reject) =>
    signal.addEventListener("abort", () => reject(new Error(`It took more than ${seconds} seconds.`))),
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

export async function previewOf(row: ActionRow): Promise<Rule["preview"]> {
  return row.kind === "approval"
    ? (await rulesOf(row))?.findLast((rule) => rule.preview)?.preview
    : undefined;
}

/** It is the user's code, so it is timed and its errors are reported. */
async function runPreview(
  preview: NonNullable<Rule["preview"]>,
  args: JsonObject,
  seconds: number,
): Promise<Preview> {
  const signal = AbortSignal.timeout(seconds * 1000);
  try {
    return toPreview(
      await Promise.race([preview(structuredClone(args), { signal }), timedOut(signal, seconds)]),
    );
  } catch (error) {
    throw new AppError("unavailable", oneLine(redact(errorMessage(error)), 300));
  }
}

/** Runs the rule's read-only `preview`. What a reviewer is sent is kept, for the record of their decision. */
export async function previewAction(
  actor: Actor,
  input: z.input<typeof previewActionSchema> & { actionId: string },
): Promise<Preview & { id: string }> {
  const row = await findAction(actor, input.actionId);
  requirePermission(actor, "readAllActions");
  const { args: edited } = parseInput(previewActionSchema, input);
  const preview = await previewOf(row);
  if (!preview) throw new AppError("not_found", "This action's rule has no preview.");
  if (row.status !== "pending") throw new AppError("conflict", "This action is no longer pending.");
  const subject = subjectOf(row);
  // Otherwise the preview would be a way to look up anything that the tool can reach.
  if (
    edited !== undefined &&
    (whyForbidden(actor, subject, "edit") || !subject.terms.allowedDecisions.includes("edit"))
  ) {
    throw new AppError("forbidden", "Only someone who may edit this action can preview other arguments.");
  }
  const args = edited === undefined ? currentArgs(row) : (await valuesFor(row, edited)).args;
  const shown = await runPreview(preview, args, TIME_LIMIT_SECONDS);
  const [argsHash, body] = [shortHash(toJsonText(args)), toJsonText(shown)];
  const id = shortHash(argsHash, body);
  if (!whyForbidden(actor, subject, "approve")) {
    await db().$executeRaw`
      INSERT INTO shown_previews VALUES (${row.id}, ${actor.id}, ${id}, ${argsHash}, ${body}, clock_timestamp())
      ON CONFLICT ("actionId", "userId", id) DO UPDATE SET "shownAt" = EXCLUDED."shownAt"`;
  }
  return { ...shown, id };
}

/** The preview of these arguments that the actor had before them. If they had none, what it would have shown. */
export async function previewSigned(
  actor: Actor,
  row: ActionRow,
  args: JsonObject,
  id: string | null | undefined,
): Promise<RecordedPreview | undefined> {
  const preview = await previewOf(row);
  // A page may name one that was made by a process with a newer config.
  if (!preview && !id) return;
  const where = {
    actionId: row.id,
    userId: actor.id,
    argsHash: shortHash(toJsonText(args)),
    id: id ?? undefined,
  };
  const shown =
    id === null ? null : await db().shownPreview.findFirst({ where, orderBy: { shownAt: "desc" } });
  if (shown) return { ...fromJsonText<Preview>(shown.body), shown: true };
  const unseen = preview && (await runPreview(preview, args, UNSEEN_LIMIT_SECONDS).catch(() => undefined));
  return unseen && { ...unseen, shown: false };
}
