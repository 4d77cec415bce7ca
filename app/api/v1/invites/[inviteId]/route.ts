import { apiRoute } from "@/app/_server/api-route";
import { withdrawInvite } from "@/lib/server/users/withdraw-invite";

export const DELETE = apiRoute(withdrawInvite);
