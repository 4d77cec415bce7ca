import { downloadRoute } from "@/app/_server/download-route";
import { exportThread } from "@/lib/server/threads/export-thread";

export const GET = downloadRoute(exportThread);
