import { AppError } from "@/lib/domain/errors";
import type { Actor } from "@/lib/domain/people";
import type { ThreadView } from "@/lib/domain/thread";
import { findThread } from "./find-thread";
import { threadViews } from "./thread-views";

export async function getThread(actor: Actor, input: { threadId: string }): Promise<ThreadView> {
  const { id } = await findThread(actor, input.threadId);
  const [view] = await threadViews(actor, [id]);
  if (!view) throw new AppError("not_found", "There is no such thread.");
  return view;
}
