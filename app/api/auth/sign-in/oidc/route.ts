import { ownPath } from "@/app/_server/own-path";
import { errorResponse } from "@/app/_server/responses";
import { beginSingleSignOn } from "@/lib/server/users/single-sign-on";

export function GET(request: Request): Promise<Response> {
  return beginSingleSignOn(
    request.headers,
    ownPath(new URL(request.url).searchParams.get("next") ?? undefined),
  ).catch(errorResponse);
}
