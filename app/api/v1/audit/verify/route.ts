import { apiRoute } from "@/app/_server/api-route";
import { verifyAudit } from "@/lib/server/audit/verify-audit";

export const GET = apiRoute(verifyAudit);
