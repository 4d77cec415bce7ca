import { toApiAction } from "@/app/_server/api-action";
import { apiRoute } from "@/app/_server/api-route";
import { getAction } from "@/lib/server/actions/read-actions";

export const GET = apiRoute(async (actor, input: { actionId: string }) =>
  toApiAction(await getAction(actor, input)),
);
