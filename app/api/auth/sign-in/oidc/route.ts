import { errorResponse, queryOf } from "@/app/_server/api-route";
import { ownPath } from "@/app/_server/own-path";
import { beginSingleSignOn } from "@/lib/server/users/single-sign-on";

export function GET(request: Request): Promise<Response> {
  return beginSingleSignOn(request.headers, ownPath(queryOf(request).next)).catch(errorResponse);
}
