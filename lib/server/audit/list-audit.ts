import { z } from "zod";
import type { AuditEntryView } from "@/lib/domain/audit";
import { parseInput } from "@/lib/domain/errors";
import { type Page, pagingSchema, toPage } from "@/lib/domain/page";
import { type Actor, requirePermission } from "@/lib/domain/people";
import { db } from "@/lib/infra/database";
import { type AuditEntry, Prisma } from "@/lib/infra/generated/client";
import { auditFiltersSchema, toCondition } from "./audit-filters";
import { toEntryView } from "./read-entries";

export const listAuditSchema = auditFiltersSchema.extend({
  ...pagingSchema.shape,
  order: z.enum(["newest", "oldest"]).default("newest"),
});

export async function listAudit(
  actor: Actor,
  input: z.input<typeof listAuditSchema> = {},
): Promise<Page<AuditEntryView>> {
  requirePermission(actor, "readAudit");
  const { limit, cursor, order, ...filters } = parseInput(listAuditSchema, input);
  const onwards =
    order === "oldest"
      ? Prisma.sql`seq > ${cursor ?? 0} ORDER BY seq`
      : Prisma.sql`seq < ${cursor ?? 2 ** 31 - 1} ORDER BY seq DESC`;
  const rows = await db().$queryRaw<AuditEntry[]>`
    SELECT * FROM audit_entries WHERE ${toCondition(filters)} AND ${onwards} LIMIT ${limit + 1}`;
  const { items, next } = toPage(rows, limit, (row) => row.seq);
  return { items: items.map(toEntryView), next };
}
