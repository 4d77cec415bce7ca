import { AppError } from "@/lib/domain/errors";
import { isId } from "@/lib/domain/id";
import { db } from "@/lib/infra/database";
import type { Step, Thread } from "@/lib/infra/generated/client";
import { stepSources } from "./lineage";

export async function findStep(thread: Thread, id: unknown): Promise<Step> {
  const step = isId(id) && (await db().step.findFirst({ where: { id, OR: stepSources(thread) } }));
  if (!step) throw new AppError("not_found", "This thread has no such step.");
  return step;
}
