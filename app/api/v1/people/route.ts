import { listRoute } from "@/app/_server/api-route";
import { listPeople } from "@/lib/server/users/people";

export const GET = listRoute(listPeople);
