import { Prisma, type Thread } from "@/lib/infra/generated/client";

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
