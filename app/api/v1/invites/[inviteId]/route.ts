import { apiRoute } from "@/app/_server/api-route";
import { withdrawInvite } from "@/lib/server/users/invites";

export const DELETE = apiRoute(withdrawInvite);
