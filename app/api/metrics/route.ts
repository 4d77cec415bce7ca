import { errorResponse } from "@/app/_server/responses";
import { AppError } from "@/lib/domain/errors";
import { isSameSecret } from "@/lib/infra/hash";
import { settings } from "@/lib/infra/settings";
import { bearerToken } from "@/lib/server/users/sessions";
import { readMetrics } from "@/lib/server/workers/read-metrics";

export async function GET(request: Request): Promise<Response> {
  try {
    const token = bearerToken(request.headers) ?? "";
    const { metricsToken, adminToken } = settings.get();
    if (![metricsToken, adminToken].some((known) => isSameSecret(token, known))) {
      throw new AppError(
        "unauthenticated",
        "Send COUNTERSIGN_METRICS_TOKEN as Authorization: Bearer <token>.",
      );
    }
    const headers = {
      "content-type": "text/plain; version=0.0.4; charset=utf-8",
      "cache-control": "no-store",
    };
    return new Response(await readMetrics(), { headers });
  } catch (error) {
    return errorResponse(error);
  }
}
