import { AppError } from "@/lib/domain/errors";
import { isId } from "@/lib/domain/limits";
import { db } from "@/lib/infra/database";
import { Prisma, type Step, type Thread } from "@/lib/infra/generated/client";

export type Ancestor = { threadId: string; upTo: number };

export function lineageOf(thread: Pick<Thread, "lineage">): Ancestor[] {
  return thread.lineage as Ancestor[];
}

/** Where a thread's steps are: its own, and those that each ancestor had closed when the next was forked. */
export function stepSources(thread: Pick<Thread, "id" | "lineage">): Prisma.StepWhereInput[] {
  const inherited = lineageOf(thread).map(({ threadId, upTo }) => ({
    threadId,
    seq: { lte: upTo },
    closedSeq: { lte: upTo },
  }));
  return [...inherited, { threadId: thread.id }];
}

/** The same, as a condition on the table `steps`. */
export function visibleSteps(thread: Pick<Thread, "id" | "lineage">): Prisma.Sql {
  const inherited = lineageOf(thread).map(
    ({ threadId, upTo }) => Prisma.sql`"threadId" = ${threadId} AND "closedSeq" <= ${upTo}`,
  );
  return Prisma.sql`(${Prisma.join([...inherited, Prisma.sql`"threadId" = ${thread.id}`], " OR ")})`;
}

/** Reads each ancestor apart, so that every query walks an index and stops after `take` rows. */
export async function readSteps(
  thread: Pick<Thread, "id" | "lineage">,
  { where, order, take }: { where: Prisma.StepWhereInput; order: "asc" | "desc"; take: number },
): Promise<Step[]> {
  const parts = await Promise.all(
    stepSources(thread).map((source) =>
      db().step.findMany({ where: { AND: [source, where] }, orderBy: { seq: order }, take }),
    ),
  );
  return parts
    .flat()
    .sort((a, b) => (order === "asc" ? a.seq - b.seq : b.seq - a.seq))
    .slice(0, take);
}

export async function findStep(thread: Thread, id: unknown): Promise<Step> {
  const step = isId(id) && (await db().step.findFirst({ where: { id, OR: stepSources(thread) } }));
  if (!step) throw new AppError("not_found", "This thread has no such step.");
  return step;
}

/** The step that closed last before the given tick, wherever the thread has it from. */
export async function lastClosedBefore(thread: Thread, tick: number | undefined): Promise<Step | undefined> {
  for (const source of stepSources(thread).reverse()) {
    const step = await db().step.findFirst({
      where: { AND: [source, { closedSeq: { not: null, lt: tick } }] },
      orderBy: { closedSeq: "desc" },
    });
    if (step) return step;
  }
}
