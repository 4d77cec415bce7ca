import { downloadRoute } from "@/app/_server/download-route";
import { getFile } from "@/lib/server/steps/get-file";

export const GET = downloadRoute(getFile);
