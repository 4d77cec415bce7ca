import { errorResponse } from "@/app/_server/responses";
import { finishSingleSignOn } from "@/lib/server/users/single-sign-on";

export function GET(request: Request): Promise<Response> {
  return finishSingleSignOn(request).catch(errorResponse);
}
