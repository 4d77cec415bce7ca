import { apiRoute } from "@/app/_server/api-route";
import { revokeToken } from "@/lib/server/tokens";

export const DELETE = apiRoute(revokeToken);
