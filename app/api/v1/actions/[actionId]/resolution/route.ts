import { toApiAction } from "@/app/_server/api-action";
import { apiRoute } from "@/app/_server/api-route";
import { resolveAction } from "@/lib/server/actions/decide";

export const POST = apiRoute(async (actor, input: Parameters<typeof resolveAction>[1]) =>
  toApiAction(await resolveAction(actor, input)),
);
