import { listRoute } from "@/app/_server/api-route";
import { listTokens } from "@/lib/server/tokens/list-tokens";

export const GET = listRoute(listTokens);
