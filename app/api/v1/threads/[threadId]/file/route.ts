import { downloadRoute } from "@/app/_server/download-route";
import { getFile } from "@/lib/server/steps/read-state";

export const GET = downloadRoute(getFile);
