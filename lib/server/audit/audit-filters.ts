import { z } from "zod";
import { AUDIT_GROUPS, AUDIT_TYPES } from "@/lib/domain/audit";
import { searchWords, storable } from "@/lib/domain/text";
import { Prisma } from "@/lib/infra/generated/client";

const DAY_MS = 24 * 60 * 60 * 1000;
const OUR_ID = "[0-9a-f]{24}";

const id = z.string().max(64).transform(storable).optional();
const time = z
  .union([z.iso.date(), z.iso.datetime({ offset: true })], "Give a date like 2026-03-31, or an ISO 8601 time")
  .refine((text) => text >= "1970", "Give a date from 1970 on")
  .optional();

export const auditFiltersSchema = z.object({
  q: z.string().max(200).optional().describe("Words that must each appear in the entry"),
  type: z.enum([...AUDIT_GROUPS, ...AUDIT_TYPES]).optional(),
  actorId: id,
  threadId: id,
  actionId: id,
  from: time,
  to: time.describe("A date includes all of that day, in UTC"),
});

function mentions(word: string): Prisma.Sql {
  const pattern = `%${JSON.stringify(word)
    .slice(1, -1)
    .replace(/[\\%_]/g, "\\$&")}%`;
  const found = Prisma.sql`body ILIKE ${pattern}`;
  if (!/^[\da-f]{1,7}$/i.test(word)) return found;
  // In a long trail, "1042" is also part of many random ids.
  return Prisma.sql`${found} AND regexp_replace(body, ${`"${OUR_ID}"`}, '', 'g') ILIKE ${pattern}`;
}

export function toCondition(filters: z.output<typeof auditFiltersSchema>): Prisma.Sql {
  const { q = "", type, actorId, threadId, actionId, from, to } = filters;
  const end = to && new Date(Date.parse(to) + (to.includes("T") ? 1 : DAY_MS));
  const conditions = [
    Prisma.sql`TRUE`,
    type && Prisma.sql`(type = ${type} OR starts_with(type, ${`${type}.`}))`,
    actorId && Prisma.sql`"actorId" = ${actorId}`,
    threadId && Prisma.sql`"threadId" = ${threadId}`,
    actionId && Prisma.sql`"actionId" = ${actionId}`,
    from && Prisma.sql`at >= ${new Date(from).toISOString()}::timestamptz`,
    end && Prisma.sql`at < to_timestamp(${end.getTime() / 1000}::float8)`,
    ...searchWords(q).map(mentions),
  ];
  return Prisma.join(conditions.filter(Boolean), " AND ");
}
