import { apiRoute, listRoute } from "@/app/_server/api-route";
import { createInvite } from "@/lib/server/users/create-invite";
import { listInvites } from "@/lib/server/users/list-invites";

export const GET = listRoute(listInvites);
export const POST = apiRoute(createInvite, 201);
