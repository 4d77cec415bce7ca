import { apiRoute } from "@/app/_server/api-route";
import { listAudit } from "@/lib/server/audit/read-audit";

export const GET = apiRoute(listAudit);
