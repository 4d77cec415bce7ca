import { toApiAction } from "@/app/_server/api-action";
import { apiRoute } from "@/app/_server/api-route";
import type { DecisionInput } from "@/lib/domain/action";
import { decideAction } from "@/lib/server/actions/decide";

export const POST = apiRoute(async (actor, { actionId, ...decision }: DecisionInput & { actionId: string }) =>
  toApiAction(await decideAction(actor, { actionId, decision })),
);
