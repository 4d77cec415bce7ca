import { downloadRoute } from "@/app/_server/download-route";
import { exportAudit } from "@/lib/server/audit/export-audit";

export const GET = downloadRoute(exportAudit);
