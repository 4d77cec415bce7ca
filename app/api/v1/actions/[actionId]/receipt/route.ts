import { apiRoute } from "@/app/_server/api-route";
import { getReceipt } from "@/lib/server/audit/get-receipt";

export const GET = apiRoute(getReceipt);
