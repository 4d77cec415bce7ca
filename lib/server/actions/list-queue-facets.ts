import { type Actor, can } from "@/lib/domain/people";
import { db } from "@/lib/infra/database";
import { readableActions } from "./find-action";

type Facet = { agent: string; tool: string };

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
