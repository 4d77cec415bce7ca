import { apiRoute } from "@/app/_server/api-route";
import { forecastEdit } from "@/lib/server/actions/draft-edit";

export const POST = apiRoute(forecastEdit);
