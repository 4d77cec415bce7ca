import type { JsonObject } from "./json";

export type AuditType =
  | "action.proposed"
  | "action.decided"
  | "action.resolved"
  | "action.started"
  | "action.paused"
  | "action.succeeded"
  | "action.failed"
  | "action.unknown"
  | "action.expired"
  | "action.cancelled"
  | "thread.created"
  | "thread.forked"
  | "thread.deleted"
  | "thread.stopped"
  | "thread.retried"
  | "mcp.signed_in"
  | "mcp.signed_out"
  | "person.invited"
  | "person.joined";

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
};
