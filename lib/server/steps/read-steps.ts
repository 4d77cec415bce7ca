import { db } from "@/lib/infra/database";
import type { Prisma, Step, Thread } from "@/lib/infra/generated/client";
import { stepSources } from "./lineage";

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
