import { downloadRoute } from "@/app/_server/download-route";
import { exportAudit } from "@/lib/server/audit/read-audit";

export const GET = downloadRoute(exportAudit);
