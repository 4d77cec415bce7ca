import { apiRoute } from "@/app/_server/api-route";
import { createInvite } from "@/lib/server/users/create-invite";

export const POST = apiRoute(createInvite, 201);
