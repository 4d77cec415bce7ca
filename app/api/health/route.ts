import { errorResponse, json } from "@/app/_server/responses";
import { AppError } from "@/lib/domain/errors";
import { workerAlive } from "@/lib/server/workers/liveness";

export const dynamic = "force-dynamic";

export async function GET(): Promise<Response> {
  try {
    if (await workerAlive()) return json({ ok: true });
    throw new AppError("unavailable", "No worker is running. Start one with `countersign worker`.");
  } catch (error) {
    return errorResponse(error);
  }
}
