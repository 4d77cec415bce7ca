import { z } from "zod";
import { filesOf } from "@/lib/agent/history/state-files";
import type { Download } from "@/lib/domain/download";
import { AppError, parseInput } from "@/lib/domain/errors";
import type { Actor } from "@/lib/domain/people";
import { stateAt } from "./get-state";

export const getFileSchema = z.object({ path: z.string(), stepId: z.string().optional() });

/** A file of the thread's state, as it was just after a step or as it is now. */
export async function getFile(
  actor: Actor,
  input: z.input<typeof getFileSchema> & { threadId: string },
): Promise<Download> {
  const { path, stepId } = parseInput(getFileSchema, input);
  const content = filesOf((await stateAt(actor, input.threadId, stepId)).after).get(path);
  if (content === undefined) throw new AppError("not_found", "The thread has no such file.");
  return { name: path.split("/").at(-1) || "file", type: "application/octet-stream", parts: [content] };
}
