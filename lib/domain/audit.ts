import type { JsonObject } from "./json";
import type { Person } from "./people";
import type { FileSnapshot } from "./review";
import type { Rewrite } from "./step";

export const AUDIT_LABELS = {
  "action.proposed": "Proposed",
  "action.decided": "Decided",
  "action.revised": "Asked again",
  "action.resolved": "Resolved",
  "action.started": "Started",
  "action.paused": "Paused",
  "action.succeeded": "Succeeded",
  "action.failed": "Failed",
  "action.unknown": "Outcome unknown",
  "action.reported": "Reported late",
  "action.expired": "Expired",
  "action.cancelled": "Cancelled",
  "thread.created": "Started a thread",
  "thread.forked": "Forked a thread",
  "thread.deleted": "Deleted a thread",
  "thread.stopped": "Stopped a run",
  "thread.retried": "Retried a run",
  "mcp.signed_in": "Signed in to a server",
  "mcp.signed_out": "Signed out of a server",
  "person.invited": "Invited",
  "person.uninvited": "Withdrew an invitation",
  "person.joined": "Joined",
  "person.claimed": "Moved to single sign-on",
  "person.role_changed": "Changed a role",
  "person.deactivated": "Deactivated",
  "person.reactivated": "Reactivated",
  "person.reset_issued": "Made a reset link",
  "person.password_set": "Set their password",
  "token.created": "Made a token",
  "token.revoked": "Revoked a token",
  "webhook.added": "Added a webhook",
  "webhook.removed": "Removed a webhook",
};

export type AuditType = keyof typeof AUDIT_LABELS;
export const AUDIT_TYPES = Object.keys(AUDIT_LABELS) as AuditType[];

/** What comes before the dot. */
export const AUDIT_GROUPS = [...new Set(AUDIT_TYPES.map((type) => type.replace(/\..*/, "")))];

/** What an entry's hash covers. */
export type AuditBody = {
  at: string;
  type: AuditType;
  /** Null if the system did it. */
  actor: { id: string; name: string; email: string } | null;
  threadId: string | null;
  actionId: string | null;
  details: JsonObject;
};

export type AuditVerdict = {
  ok: boolean;
  count: number;
  /** The newest sound entry's hash. Kept elsewhere, it reveals a later truncation. */
  head: string;
  /** The first entry that is altered or missing. */
  problem?: { seq: number; message: string };
  /** For an export that this trail agrees with: how many entries came after its last. */
  later?: number;
};

export type AuditEntryView = AuditBody & { seq: number; hash: string };

/** All that the trail says about one action. */
export type Receipt = {
  actionId: string;
  threadId: string | null;
  threadDeleted: boolean;
  requester: Person | null;
  entries: AuditEntryView[];
  rewrites: Rewrite[];
  /** The files that the card's diff was made from. The proposal's entry holds their hash. */
  files: FileSnapshot | null;
  /** The entries that no longer match their hashes. */
  altered: number[];
};

export function describeVerdict({ count, problem, later }: AuditVerdict): string {
  if (problem) return problem.message;
  const intact = `${count.toLocaleString("en")} ${count === 1 ? "entry is" : "entries are"} intact.`;
  if (later === undefined) return intact;
  return `${intact} The file matches this trail${later ? `, which has ${later.toLocaleString("en")} more after it` : ""}.`;
}
