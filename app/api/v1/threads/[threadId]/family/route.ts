import { apiRoute } from "@/app/_server/api-route";
import { listFamily } from "@/lib/server/forks/family";

export const GET = apiRoute(async (actor, input: { threadId: string }) => ({
  items: await listFamily(actor, input),
  next: null,
}));
