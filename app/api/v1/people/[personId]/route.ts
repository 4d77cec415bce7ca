import { apiRoute } from "@/app/_server/api-route";
import { updatePerson } from "@/lib/server/users/update-person";

export const PATCH = apiRoute(updatePerson);
