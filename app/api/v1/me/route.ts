import { apiRoute } from "@/app/_server/api-route";

export const GET = apiRoute(async (actor) => actor);
