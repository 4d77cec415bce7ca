import { apiRoute } from "@/app/_server/api-route";
import { createPasswordReset } from "@/lib/server/users/passwords";

export const POST = apiRoute(createPasswordReset, 201);
