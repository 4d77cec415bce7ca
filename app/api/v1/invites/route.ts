import { apiRoute, listRoute } from "@/app/_server/api-route";
import { createInvite, listInvites } from "@/lib/server/users/invites";

export const GET = listRoute(listInvites);
export const POST = apiRoute(createInvite, 201);
