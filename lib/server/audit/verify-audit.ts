import { z } from "zod";
import type { AuditVerdict } from "@/lib/domain/audit";
import { parseInput } from "@/lib/domain/errors";
import { type Actor, requirePermission } from "@/lib/domain/people";
import { db } from "@/lib/infra/database";
import { ChainCheck } from "./chain-check";
import { columnsAgree, entryBatches } from "./read-entries";

export const verifyAuditSchema = z.object({
  head: z
    .string()
    .trim()
    .toLowerCase()
    .regex(/^[\da-f]{64}$/, "Give the 64 hexadecimal digits of an earlier head")
    .optional(),
});

export async function checkTrail(knownHead?: string): Promise<AuditVerdict> {
  const [end] = await db().$queryRaw<[{ seq: number; hash: string | null }]>`
    SELECT greatest((SELECT seq FROM audit_head), (SELECT max(seq) FROM audit_entries), 0) AS seq,
      (SELECT hash FROM audit_head) AS hash`;
  const chain = new ChainCheck(knownHead);
  for await (const batch of entryBatches(end.seq)) {
    for (const entry of batch) {
      const broken = chain.add(entry, columnsAgree(entry));
      if (broken) return broken;
    }
  }
  if (chain.count < end.seq) return chain.broken("is missing");
  return chain.head === end.hash ? chain.finish() : chain.broken("was altered", chain.count);
}

export async function verifyAudit(
  actor: Actor,
  input: z.input<typeof verifyAuditSchema> = {},
): Promise<AuditVerdict> {
  requirePermission(actor, "readAudit");
  return checkTrail(parseInput(verifyAuditSchema, input).head);
}
