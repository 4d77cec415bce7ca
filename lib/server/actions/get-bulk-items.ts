import { z } from "zod";
import { parseInput } from "@/lib/domain/errors";
import { isId } from "@/lib/domain/id";
import type { Actor } from "@/lib/domain/people";
import { type BulkItem, MAX_BULK_ACTIONS } from "@/lib/domain/review";
import { db } from "@/lib/infra/database";
import { ACTION_ROW } from "../ledger/action-row";
import { actionView } from "./action-views";
import { readableActions } from "./find-action";
import { ranInRelative } from "./related-actions";

const getBulkItemsSchema = z.object({ actionIds: z.array(z.string().refine(isId)).max(MAX_BULK_ACTIONS) });

/** What the confirmation of a bulk decision shows. */
export async function getBulkItems(
  actor: Actor,
  input: z.input<typeof getBulkItemsSchema>,
): Promise<BulkItem[]> {
  const { actionIds } = parseInput(getBulkItemsSchema, input);
  const rows = await db().action.findMany({
    ...ACTION_ROW,
    where: { id: { in: actionIds }, ...readableActions(actor) },
    orderBy: { position: "asc" },
  });
  return Promise.all(
    rows.map(async (row) => ({
      action: await actionView(actor, row),
      ranInRelative: await ranInRelative(actor, row),
    })),
  );
}
