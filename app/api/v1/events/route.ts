import { rawRoute } from "@/app/_server/api-route";
import { openEventStream } from "@/lib/server/live/event-stream";

export const GET = rawRoute(async (actor, request) => {
  const headers = {
    "content-type": "text/event-stream",
    // Compression and proxies would hold events back.
    "cache-control": "no-store, no-transform",
    "x-accel-buffering": "no",
  };
  return new Response(openEventStream(actor, request.headers), { headers });
});
