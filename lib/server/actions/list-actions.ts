import { z } from "zod";
import { ACTION_STATUSES, type ActionView } from "@/lib/domain/action";
import { parseInput } from "@/lib/domain/errors";
import { limitSchema, type Page, positionCursorSchema, toPage } from "@/lib/domain/page";
import type { Actor } from "@/lib/domain/people";
import { storable } from "@/lib/domain/text";
import { db } from "@/lib/infra/database";
import { ACTION_ROW } from "../ledger/action-row";
import { actionViews } from "./action-views";
import { readableActions } from "./find-action";

export const listActionsSchema = z.object({
  /** One status, or several with commas between them. */
  status: z
    .string()
    .transform((list) => list.split(","))
    .pipe(z.array(z.enum(ACTION_STATUSES)))
    .optional(),
  threadId: z.string().transform(storable).optional(),
  order: z.enum(["oldest", "newest"]).default("oldest"),
  limit: limitSchema,
  cursor: positionCursorSchema,
});

export async function listActions(
  actor: Actor,
  input: z.input<typeof listActionsSchema> = {},
): Promise<Page<ActionView>> {
  const { status, threadId, order, limit, cursor } = parseInput(listActionsSchema, input);
  const rows = await db().action.findMany({
    ...ACTION_ROW,
    where: {
      ...readableActions(actor),
      threadId,
      status: { in: status },
      position: order === "oldest" ? { gt: cursor } : { lt: cursor },
    },
    orderBy: { position: order === "oldest" ? "asc" : "desc" },
    take: limit + 1,
  });
  const { items, next } = toPage(rows, limit, (row) => row.position);
  return { items: await actionViews(actor, items), next };
}
