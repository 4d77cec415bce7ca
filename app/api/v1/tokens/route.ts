import { listRoute } from "@/app/_server/api-route";
import { listTokens } from "@/lib/server/tokens";

export const GET = listRoute(listTokens);
