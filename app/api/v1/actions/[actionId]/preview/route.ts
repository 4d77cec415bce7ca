import { apiRoute } from "@/app/_server/api-route";
import { previewAction } from "@/lib/server/actions/preview-action";

export const POST = apiRoute(previewAction);
