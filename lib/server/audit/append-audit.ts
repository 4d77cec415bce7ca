import type { AuditBody, AuditType } from "@/lib/domain/audit";
import { type JsonObject, toJsonText } from "@/lib/domain/json";
import type { Actor } from "@/lib/domain/people";
import type { Transaction } from "@/lib/infra/database";
import { log } from "@/lib/infra/log";

export type NewAuditEntry = {
  type: AuditType;
  actor?: Actor;
  /** By default, this process's time. */
  at?: Date;
  threadId?: string | null;
  actionId?: string;
  details?: JsonObject;
};

/** Other appends wait until the transaction ends, so call this late, and after taking any thread's lock. */
export async function appendAudit(tx: Transaction, entry: NewAuditEntry): Promise<void> {
  const { type, actor, threadId = null, actionId = null, details = {} } = entry;
  const at = (entry.at ?? new Date()).toISOString();
  const who = actor ? { id: actor.id, name: actor.name, email: actor.email } : null;
  const body = toJsonText({ at, type, actor: who, threadId, actionId, details } satisfies AuditBody);
  await tx.$executeRaw`
    WITH entry AS (SELECT ${body}::text AS body),
    head AS (
      UPDATE audit_head
      SET seq = seq + 1, hash = encode(sha256(convert_to(hash || chr(10) || entry.body, 'UTF8')), 'hex')
      FROM entry WHERE id = 1 RETURNING seq, hash, entry.body
    )
    INSERT INTO audit_entries (seq, hash, body, type, "actorId", "threadId", "actionId", at)
    SELECT seq, hash, body, ${type}, ${who?.id ?? null}, ${threadId}, ${actionId}, ${at}::timestamptz FROM head`;
  log.info({ threadId, actionId, actorId: who?.id }, type);
}
