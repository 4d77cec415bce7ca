import type { AuditBody, AuditVerdict } from "@/lib/domain/audit";
import { fromJsonText } from "@/lib/domain/json";
import { type Actor, requirePermission } from "@/lib/domain/people";
import { db } from "@/lib/infra/database";
import type { AuditEntry } from "@/lib/infra/generated/client";
import { sha256 } from "@/lib/infra/hash";

const BATCH = 500;

function isSound(entry: AuditEntry, previousHash: string): boolean {
  if (sha256(`${previousHash}\n${entry.body}`) !== entry.hash) return false;
  const body = fromJsonText<AuditBody>(entry.body);
  return (
    body.type === entry.type &&
    (body.actor?.id ?? null) === entry.actorId &&
    body.threadId === entry.threadId &&
    body.actionId === entry.actionId &&
    body.at === entry.at.toISOString()
  );
}

export async function verifyAudit(actor: Actor): Promise<AuditVerdict> {
  requirePermission(actor, "readAudit");
  const newest = await db().auditHead.findUniqueOrThrow({ where: { id: 1 } });
  let count = 0;
  let head = "";
  const broken = (seq: number, how: string): AuditVerdict => ({
    ok: false,
    count,
    head,
    problem: { seq, message: `Entry ${seq} ${how}.` },
  });
  while (count < newest.seq) {
    const entries = await db().auditEntry.findMany({
      where: { seq: { gt: count, lte: newest.seq } },
      orderBy: { seq: "asc" },
      take: BATCH,
    });
    if (entries.length === 0) return broken(count + 1, "is missing");
    for (const entry of entries) {
      if (entry.seq !== count + 1) return broken(count + 1, "is missing");
      if (!isSound(entry, head)) return broken(entry.seq, "was altered");
      count = entry.seq;
      head = entry.hash;
    }
  }
  return head === newest.hash ? { ok: true, count, head } : broken(count, "was altered");
}
