import { z } from "zod";
import { isRecord, type Json, type JsonObject } from "./json";
import { jsonSchema, textSchema } from "./limits";
import { type Actor, can, type Person } from "./people";

export const DECISION_TYPES = ["approve", "edit", "reject", "respond"] as const;
export type DecisionType = (typeof DECISION_TYPES)[number];

export const RESOLUTIONS = ["succeeded", "failed", "retry"] as const;
export type Resolution = (typeof RESOLUTIONS)[number];

/** Each status, and those that may follow it. */
const TRANSITIONS = {
  pending: ["approved", "rejected", "responded", "expired", "cancelled"],
  approved: ["running", "cancelled"],
  running: ["succeeded", "failed", "unknown", "paused"],
  paused: ["running", "cancelled"],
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

export function statusesBefore(status: ActionStatus): ActionStatus[] {
  return ACTION_STATUSES.filter((from) => (TRANSITIONS[from] as readonly string[]).includes(status));
}

export const AWAITS_PERSON: ActionStatus[] = ["pending", "unknown"];

/** A rule as it was evaluated for one call. Later changes to the config do not reach it. */
export type Terms = {
  allowedDecisions: DecisionType[];
  /** How many distinct people must approve. Zero if the rule's `when` let the call through. */
  approvals: number;
  /** Lists of roles and email addresses. A person must be on every list. */
  reviewers: string[][];
  selfApproval: boolean;
  /** In a fork, who wrote the inherited message that led to the call. They asked for it too. */
  authorId?: string;
  rejectReasons: string[];
};

export type DecisionView = {
  type: DecisionType | Resolution;
  by: Person;
  revision: number;
  args: JsonObject | null;
  /** A reason, a response or an answer. */
  value: Json;
  at: string;
};

export type ActionView = {
  id: string;
  threadId: string;
  stepId: string | null;
  batchId: string | null;
  kind: "approval" | "question";
  status: ActionStatus;
  agent: string;
  subagentPath: string[];
  tool: string;
  summary: string;
  requester: Person;
  proposedArgs: JsonObject;
  /** The arguments of the current revision: what an approval approves. */
  currentArgs: JsonObject;
  executedArgs: JsonObject | null;
  revision: number;
  schema: JsonObject | null;
  allowedDecisions: DecisionType[];
  approvalsNeeded: number;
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

const argsSchema = jsonSchema.refine(isRecord, "Give the arguments as an object") as z.ZodType<JsonObject>;

// Strict, so that `args` sent with an approval is refused rather than silently left unused.
export const decisionSchema = z.discriminatedUnion("type", [
  z.strictObject({ type: z.literal("approve"), revision, message: textSchema.optional() }),
  z.strictObject({ type: z.literal("edit"), revision, args: argsSchema, message: textSchema.optional() }),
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
    ),
]);

export type DecisionInput = z.input<typeof decisionSchema>;

export type DecisionSubject = {
  kind: ActionView["kind"];
  terms: Terms;
  ownerId: string;
  requesterId: string;
};

/** Says why the actor may not make this decision, or nothing if they may. */
export function whyForbidden(
  actor: Actor,
  { kind, terms, ownerId, requesterId }: DecisionSubject,
  type: DecisionType | Resolution,
): string | undefined {
  if (kind === "question" && actor.id === ownerId && can(actor, "chat")) return;
  if (!can(actor, "decide")) return "Only a reviewer can decide this.";
  const missingFrom = terms.reviewers.find(
    (list) => !list.includes(actor.role) && !list.includes(actor.email.toLowerCase()),
  );
  if (missingFrom) return `The rule leaves this to: ${missingFrom.join(", ")}.`;
  const makesItRun = type === "approve" || type === "edit" || type === "retry";
  if (makesItRun && !terms.selfApproval && [ownerId, requesterId, terms.authorId].includes(actor.id)) {
    return "You asked for this, so someone else must approve it.";
  }
}

/** The approvals of one revision. An edit counts as its author's approval of the revision that it made. */
export function votesOn<D extends { type: string; revision: number }>(decisions: D[], revision: number): D[] {
  return decisions.filter((d) => d.revision === revision && (d.type === "approve" || d.type === "edit"));
}

export const DECISION_PHRASES: Record<DecisionType | Resolution, string> = {
  approve: "approved",
  edit: "edited and approved",
  reject: "rejected",
  respond: "answered",
  succeeded: "confirmed",
  failed: "ruled out",
  retry: "restarted",
};
