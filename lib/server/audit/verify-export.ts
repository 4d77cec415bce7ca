import type { AuditVerdict } from "@/lib/domain/audit";
import { parseInput } from "@/lib/domain/errors";
import { type Actor, requirePermission } from "@/lib/domain/people";
import { db } from "@/lib/infra/database";
import { checkExport } from "./check-export";
import { verifyAuditSchema } from "./verify-audit";

/** Checks an export by itself, and then that this database's trail passes through its head. */
export async function verifyExport(
  actor: Actor,
  input: { bytes: AsyncIterable<Uint8Array>; head?: string },
): Promise<AuditVerdict> {
  requirePermission(actor, "readAudit");
  const verdict = await checkExport(input.bytes, parseInput(verifyAuditSchema, input).head);
  if (!verdict.ok) return verdict;
  const seq = verdict.count;
  const ours = await db().auditEntry.findUnique({ where: { seq }, select: { hash: true } });
  if (ours?.hash === verdict.head) {
    return { ...verdict, later: await db().auditEntry.count({ where: { seq: { gt: seq } } }) };
  }
  const message = `The file agrees with itself, but entry ${seq} of this trail ${ours ? "differs from it" : "is missing"}. One of the two was rewritten, or the file is from another installation.`;
  return { ...verdict, ok: false, problem: { seq, message } };
}
