import { z } from "zod";
import { isRecord, type Json, type JsonObject } from "./json";
import { jsonSchema, textSchema } from "./limits";
import { type Actor, can, type Person } from "./people";
import type { Reading } from "./risk/mark";
import type { Rewrite } from "./step";

export const DECISION_TYPES = ["approve", "edit", "reject", "respond"] as const;
export type DecisionType = (typeof DECISION_TYPES)[number];

export const RESOLUTIONS = ["succeeded", "failed", "retry"] as const;
export type Resolution = (typeof RESOLUTIONS)[number];

/** Each status, and those that may follow it. */
const TRANSITIONS = {
  pending: ["approved", "rejected", "responded", "expired", "cancelled"],
  approved: ["running", "pending", "unknown", "expired", "cancelled", "succeeded"],
  running: ["succeeded", "failed", "unknown", "paused"],
  paused: ["running", "unknown", "cancelled"],
  unknown: ["succeeded", "failed", "approved"],
  succeeded: [],
  failed: [],
  rejected: [],
  responded: [],
  expired: [],
  cancelled: [],
} as const;

export type ActionStatus = keyof typeof TRANSITIONS;
export const ACTION_STATUSES = Object.keys(TRANSITIONS) as ActionStatus[];

export function mayFollow(from: ActionStatus, to: ActionStatus): boolean {
  return (TRANSITIONS[from] as readonly ActionStatus[]).includes(to);
}

export const AWAITS_PERSON: ActionStatus[] = ["pending", "unknown"];

/** The rules as they were evaluated for one revision. Later changes to the config do not reach it. */
export type Terms = {
  allowedDecisions: DecisionType[];
  /** How many distinct people must approve. Zero if the rule's `when` let the call through. */
  approvals: number;
  /** Lists of roles and email addresses. A person must be on every list. */
  reviewers: string[][];
  selfApproval: boolean;
  rejectReasons: string[];
};

/** What the rules make of one call. */
export type Verdict = { summary: string; terms: Terms; expiresInMs: number | null; reading: Reading };

/** `args` is what the tool gets. Its schema makes that from `input`, which is null where the two are the same. */
export type Values = { args: JsonObject; input: JsonObject | null };

export type RevisionView = {
  revision: number;
  summary: string;
  args: JsonObject;
  approvalsNeeded: number;
  at: string;
};

export type AttemptView = {
  attempt: number;
  revision: number;
  /** What its runner said, whatever people found. */
  status: ActionStatus;
  outcome: string | null;
  /** Whether its result came after it had been given up. */
  late: boolean;
  startedAt: string;
  endedAt: string | null;
};

export type DecisionView = {
  type: DecisionType | Resolution;
  by: Person;
  revision: number;
  /** How many attempts there had been. */
  attempt: number;
  /** Whether it is its author's approval. */
  counts: boolean;
  args: JsonObject | null;
  /** A reason, a response or an answer. */
  value: Json;
  at: string;
};

/** The fields of `Reading` are those of the current revision. */
export type ActionView = Reading & {
  id: string;
  threadId: string | null;
  threadDeleted: boolean;
  stepId: string | null;
  batchId: string | null;
  kind: "approval" | "question";
  status: ActionStatus;
  agent: string;
  subagentPath: string[];
  tool: string;
  /** The tool, or "middleware", that asked for this with `interrupt()`. Null where the gate asks. */
  askedBy: string | null;
  summary: string;
  /** True only of an edit from format 1, which kept the proposal's summary. */
  summaryOutdated: boolean;
  requester: Person;
  /** What people rewrote in the conversation that led to it. */
  rewrites: Rewrite[];
  proposedArgs: JsonObject;
  /** The arguments of the current revision: what an approval approves. */
  currentArgs: JsonObject;
  /** What an edit starts from, if the tool's schema transforms it into `currentArgs`. */
  inputArgs: JsonObject | null;
  executedArgs: JsonObject | null;
  revision: number;
  revisions: RevisionView[];
  edited: boolean;
  /** The number of the latest attempt, or zero. */
  attempt: number;
  attempts: AttemptView[];
  schema: JsonObject | null;
  allowedDecisions: DecisionType[];
  approvalsNeeded: number;
  /** How many people have approved the next attempt, while it waits for more. */
  approvals: number;
  rejectReasons: string[];
  decisions: DecisionView[];
  /** The result, the error, or why it was cancelled or is unknown. */
  outcome: string | null;
  /** What the reader may do now. */
  offered: (DecisionType | Resolution)[];
  /** Why the reader may not do all that the rule allows. */
  restriction: string | null;
  createdAt: string;
  expiresAt: string | null;
  decidedAt: string | null;
  startedAt: string | null;
  finishedAt: string | null;
};

const revision = z.number().int().min(1).default(1);

const argsSchema = jsonSchema
  .refine(isRecord, "Give the arguments as an object")
  .meta({ type: "object" }) as z.ZodType<JsonObject>;

const previewId = z
  .string()
  .regex(/^[\w-]{1,64}$/, "Give the `id` of a preview")
  .nullish()
  .describe("The preview that was on show, or null if none was. By default, the caller's latest");

// Strict, so that `args` sent with an approval is refused rather than silently left unused.
export const decisionSchema = z.discriminatedUnion("type", [
  z.strictObject({ type: z.literal("approve"), revision, message: textSchema.optional(), previewId }),
  z.strictObject({
    type: z.literal("edit"),
    revision,
    args: argsSchema,
    expectedArgs: argsSchema
      .optional()
      .describe("What the tool's schema makes of `args`, if it transforms them"),
    message: textSchema.optional(),
    previewId,
  }),
  z.strictObject({ type: z.literal("reject"), revision, message: textSchema.optional() }),
  z
    .strictObject({
      type: z.literal("respond"),
      revision,
      message: textSchema.optional(),
      value: jsonSchema.optional(),
    })
    .refine(
      ({ message, value }) => (value === undefined ? Boolean(message?.trim()) : message === undefined),
      "Respond with either a message or a value",
    )
    .meta({ oneOf: [{ required: ["message"] }, { required: ["value"] }] }),
]);

export type DecisionInput = z.input<typeof decisionSchema>;

export type DecisionSubject = {
  kind: ActionView["kind"];
  terms: Terms;
  ownerId: string;
  /** All whose approval would be of their own request. */
  askerIds: string[];
};

/** Says why the actor may not make this decision, or nothing if they may. */
export function whyForbidden(
  actor: Actor,
  { kind, terms, ownerId, askerIds }: DecisionSubject,
  type: DecisionType | Resolution,
): string | undefined {
  const isOpenQuestion = kind === "question" && terms.reviewers.length === 0;
  if (isOpenQuestion && actor.id === ownerId && can(actor, "chat")) return;
  if (!can(actor, "decide")) return "Only a reviewer can decide this.";
  const missingFrom = terms.reviewers.find(
    (list) => !list.includes(actor.role) && !list.includes(actor.email.toLowerCase()),
  );
  if (missingFrom) return `The rule leaves this to: ${missingFrom.join(", ")}.`;
  const makesItRun = type === "approve" || type === "edit" || type === "retry";
  if (makesItRun && !terms.selfApproval && askerIds.includes(actor.id)) {
    return "You asked for this, so someone else must approve it.";
  }
}

const DECISION_PHRASES: Record<DecisionType | Resolution, string> = {
  approve: "approved",
  edit: "edited and approved",
  reject: "rejected",
  respond: "answered",
  succeeded: "confirmed",
  failed: "ruled out",
  retry: "restarted",
};

/** The verb for "someone … this". */
export function phraseOf({ type, counts }: Pick<DecisionView, "type" | "counts">): string {
  return type === "edit" && !counts ? "edited" : DECISION_PHRASES[type];
}
