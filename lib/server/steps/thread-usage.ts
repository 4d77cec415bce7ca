import type { Actor } from "@/lib/domain/people";
import type { Cost, UsageTotal } from "@/lib/domain/usage";
import { db } from "@/lib/infra/database";
import { Prisma } from "@/lib/infra/generated/client";
import { findThread } from "../threads/find-thread";

/** Of the steps that meet the condition. */
export async function sumUsage(condition: Prisma.Sql): Promise<UsageTotal> {
  const [total] = await db().$queryRaw<[Omit<UsageTotal, "cost"> & { cost: Cost }]>`
    SELECT count(*)::int AS calls,
      count(*) FILTER (WHERE u.cost IS NULL)::int AS "unpricedCalls",
      coalesce(sum(u.input), 0) AS input,
      coalesce(sum(u.output), 0) AS output,
      coalesce(sum(u."cacheRead"), 0) AS "cacheRead",
      coalesce(sum(u."cacheWrite"), 0) AS "cacheWrite",
      coalesce(sum(u."latencyMs"), 0) AS "latencyMs",
      json_build_object(
        'input', sum((u.cost->'input')::float8),
        'output', sum((u.cost->'output')::float8),
        'saved', sum((u.cost->'saved')::float8)
      ) AS cost
    FROM steps, jsonb_to_record(steps.usage) AS u(
      input float8, output float8, "cacheRead" float8, "cacheWrite" float8, "latencyMs" float8, cost jsonb
    )
    WHERE ${condition} AND steps.usage IS NOT NULL`;
  return { ...total, cost: total.unpricedCalls < total.calls ? total.cost : null };
}

/** What the thread itself has spent. Steps that a fork inherits were paid for by their source. */
export async function threadUsage(actor: Actor, input: { threadId: string }): Promise<UsageTotal> {
  const { id } = await findThread(actor, input.threadId);
  return sumUsage(Prisma.sql`"threadId" = ${id}`);
}
