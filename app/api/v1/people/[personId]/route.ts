import { apiRoute } from "@/app/_server/api-route";
import { updatePerson } from "@/lib/server/users/people";

export const PATCH = apiRoute(updatePerson);
