import { z } from "zod";
import { ACTION_STATUSES, type ActionStatus } from "@/lib/domain/action";
import { parseInput } from "@/lib/domain/errors";
import { LIMITS } from "@/lib/domain/limits";
import { limitSchema, type Page, toPage } from "@/lib/domain/page";
import { type Actor, can } from "@/lib/domain/people";
import { type PlacedRow, type QueueTop, toPlacedRow } from "@/lib/domain/queue";
import { type Facet, QUEUE_VIEWS, type QueuePage } from "@/lib/domain/review";
import { searchWords, storable } from "@/lib/domain/text";
import { databaseNow, db } from "@/lib/infra/database";
import type { Prisma } from "@/lib/infra/generated/client";
import { readableActions } from "./read-actions";

const text = z.string().max(200).transform(storable).optional();

export const listQueueSchema = z.object({
  view: z.enum(["pending", "decided"]).default("pending"),
  agent: text,
  tool: text,
  status: z.enum(ACTION_STATUSES).optional(),
  /** Words that must each appear in the summary, tool, agent, arguments or requester's name. */
  q: text,
  limit: limitSchema,
  cursor: z
    .string()
    .regex(/^\d{1,14}\.\d{1,9}$/, "Use the `next` of an earlier page")
    .transform((cursor) => cursor.split(".").map(Number) as [rank: number, position: number])
    .optional(),
});

const SELECT = {
  id: true,
  position: true,
  threadId: true,
  batchId: true,
  kind: true,
  status: true,
  agent: true,
  tool: true,
  summary: true,
  revision: true,
  edited: true,
  marks: true,
  approvals: true,
  approvalsNeeded: true,
  requester: { select: { id: true, name: true } },
  createdAt: true,
  expiresAt: true,
  decidedAt: true,
} as const satisfies Prisma.ActionSelect;

type Row = Prisma.ActionGetPayload<{ select: typeof SELECT }>;
type Query = {
  filters: Prisma.ActionWhereInput;
  statuses: ActionStatus[];
  cursor?: [number, number];
  take: number;
};

const likeLiteral = (word: string): { contains: string; mode: "insensitive" } => ({
  contains: word.replace(/[\\%_]/g, "\\$&"),
  mode: "insensitive",
});

function mentions(word: string): Prisma.ActionWhereInput {
  const plain = likeLiteral(word);
  const inJson = likeLiteral(JSON.stringify(word).slice(1, -1));
  return {
    OR: [
      { summary: plain },
      { tool: plain },
      { agent: plain },
      { requester: { name: plain } },
      { revisions: { some: { args: inJson } } },
    ],
  };
}

const rankOf = (status: ActionStatus): number => (status === "unknown" ? 0 : 1);

/** Unknown outcomes, then the oldest first, so that an arrival moves no row. Each part walks an index. */
async function waiting({
  filters,
  statuses,
  cursor: [rank, position] = [0, 0],
  take,
}: Query): Promise<Row[]> {
  const parts = statuses
    .filter((status) => rankOf(status) >= rank)
    .map((status) =>
      db().action.findMany({
        select: SELECT,
        where: { ...filters, status, position: { gt: rankOf(status) === rank ? position : 0 } },
        orderBy: { position: "asc" },
        take,
      }),
    );
  return (await Promise.all(parts)).flat();
}

/** The latest decision first. */
function decided({ filters, statuses, cursor, take }: Query): Promise<Row[]> {
  const decidedAt = cursor && new Date(cursor[0]);
  const older = cursor && { decidedAt: { lte: decidedAt }, NOT: { decidedAt, position: { gte: cursor[1] } } };
  return db().action.findMany({
    select: SELECT,
    where: { ...filters, ...older, status: { in: statuses } },
    orderBy: [{ decidedAt: "desc" }, { position: "desc" }],
    take,
  });
}

async function readQueue(
  actor: Actor,
  { view, agent, tool, status, q = "", limit, cursor }: z.output<typeof listQueueSchema>,
): Promise<Page<PlacedRow> & { total: number }> {
  const words = searchWords(q);
  const filters = { ...readableActions(actor), agent, tool, AND: words.map(mentions) };
  const statuses = QUEUE_VIEWS[view].filter((each) => !status || each === status);
  const [rows, total] = await Promise.all([
    limit === 0
      ? []
      : (view === "pending" ? waiting : decided)({ filters, statuses, cursor, take: limit + 1 }),
    db().action.count({ where: { ...filters, status: { in: statuses } } }),
  ]);
  const rank = (row: Row): number =>
    view === "pending" ? rankOf(row.status) : (row.decidedAt?.getTime() ?? 0);
  const { items, next } = toPage(rows, limit, (row) => `${rank(row)}.${row.position}`);
  return { items: items.map(toPlacedRow), next, total };
}

export async function listQueue(
  actor: Actor,
  input: z.input<typeof listQueueSchema> = {},
): Promise<QueuePage> {
  const page = await readQueue(actor, parseInput(listQueueSchema, input));
  return { ...page, items: page.items.map(({ position: _position, ...row }) => row) };
}

/** A `limit` of zero only counts. */
export const getQueueTopSchema = listQueueSchema.extend({
  limit: z.coerce.number().int().min(0).max(LIMITS.pageItems).default(50),
});

/** Each process only estimates the database's time. Too late an `asOf` costs a read, and too early a miscount. */
const CLOCK_ERROR_MS = 50;

/** The queue with what a page needs to keep it current from events. */
export async function getQueueTop(
  actor: Actor,
  input: z.input<typeof getQueueTopSchema>,
): Promise<QueueTop & Page<PlacedRow>> {
  const page = await readQueue(actor, parseInput(getQueueTopSchema, input));
  return { ...page, asOf: new Date(databaseNow().getTime() + CLOCK_ERROR_MS).toISOString() };
}

/** Each agent and tool that has an action, for the inbox's filters. */
export async function listQueueFacets(actor: Actor): Promise<Facet[]> {
  if (!can(actor, "readAllActions")) {
    const pairs = db().action.groupBy({ by: ["agent", "tool"], where: readableActions(actor) });
    return await pairs;
  }
  // Skips along the index from one pair to the next, where DISTINCT would read every action.
  return db().$queryRaw<Facet[]>`
    WITH RECURSIVE pair AS (
      (SELECT agent, tool FROM actions ORDER BY agent, tool LIMIT 1)
      UNION ALL
      SELECT next.agent, next.tool FROM pair, LATERAL (
        SELECT agent, tool FROM actions WHERE (agent, tool) > (pair.agent, pair.tool) ORDER BY agent, tool LIMIT 1
      ) next
    )
    SELECT agent, tool FROM pair`;
}
