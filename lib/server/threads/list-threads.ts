import { z } from "zod";
import { parseInput } from "@/lib/domain/errors";
import { limitSchema, type Page, toPage } from "@/lib/domain/page";
import { type Actor, can } from "@/lib/domain/people";
import { searchWords, storable } from "@/lib/domain/text";
import type { ThreadView } from "@/lib/domain/thread";
import { db } from "@/lib/infra/database";
import type { Prisma } from "@/lib/infra/generated/client";
import { threadViews } from "./thread-views";

export const listThreadsSchema = z.object({
  /** `all` adds other people's threads, as far as the actor may read them. */
  scope: z.enum(["mine", "all"]).default("mine"),
  /** Words that the title must all have, in any case. */
  search: z.string().max(200).default(""),
  limit: limitSchema,
  cursor: z
    .string()
    .regex(/^\d{1,14}\.[\w-]+$/, "Use the `next` of an earlier page")
    .optional(),
});

export function readableThreads(actor: Actor): Prisma.ThreadWhereInput {
  if (can(actor, "readAllThreads")) return { deletedAt: null };
  const own = { ownerId: actor.id };
  return { deletedAt: null, ...(can(actor, "readAllActions") ? { OR: [own, { hasActions: true }] } : own) };
}

function olderThan(cursor: string | undefined): Prisma.ThreadWhereInput {
  if (!cursor) return {};
  const [time, id] = cursor.split(".");
  const activeAt = new Date(Number(time));
  return { OR: [{ activeAt: { lt: activeAt } }, { activeAt, id: { lt: id } }] };
}

function titled(search: string): Prisma.ThreadWhereInput[] {
  const words = searchWords(storable(search));
  // Prisma passes on the wildcards of LIKE.
  return words.map((word) => ({ title: { contains: word.replace(/[\\%_]/g, "\\$&"), mode: "insensitive" } }));
}

/** Most recently used first. */
export async function listThreads(
  actor: Actor,
  input: z.input<typeof listThreadsSchema> = {},
): Promise<Page<ThreadView>> {
  const { scope, search, limit, cursor } = parseInput(listThreadsSchema, input);
  const rows = await db().thread.findMany({
    where: {
      AND: [
        readableThreads(actor),
        scope === "mine" ? { ownerId: actor.id } : {},
        olderThan(cursor),
        ...titled(search),
      ],
    },
    select: { id: true, activeAt: true },
    orderBy: [{ activeAt: "desc" }, { id: "desc" }],
    take: limit + 1,
  });
  const { items, next } = toPage(rows, limit, (row) => `${row.activeAt.getTime()}.${row.id}`);
  const ids = items.map((row) => row.id);
  return { items: await threadViews(actor, ids), next };
}
