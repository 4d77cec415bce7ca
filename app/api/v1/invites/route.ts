import { apiRoute, listRoute } from "@/app/_server/api-route";
import { listInvites } from "@/lib/server/users/list-invites";
import { createInvite } from "@/lib/server/users/create-invite";

export const GET = listRoute(listInvites);
export const POST = apiRoute(createInvite, 201);
