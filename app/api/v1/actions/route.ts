import { toApiAction } from "@/app/_server/api-action";
import { apiRoute } from "@/app/_server/api-route";
import { listActions } from "@/lib/server/actions/read-actions";

export const GET = apiRoute(async (actor, input: Parameters<typeof listActions>[1]) => {
  const { items, next } = await listActions(actor, input);
  return { items: items.map(toApiAction), next };
});
