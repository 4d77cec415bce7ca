import { Readable } from "node:stream";
import type { Download } from "@/lib/domain/download";
import type { Actor } from "@/lib/domain/people";
import { queryOf, rawRoute } from "./api-route";

/** Serves a file that the browser saves and never shows, whatever is in it. */
export function downloadRoute<Input>(
  operation: (actor: Actor, input: Input) => Promise<Download>,
): ReturnType<typeof rawRoute> {
  return rawRoute(async (actor, request, params) => {
    const { name, type, parts } = await operation(actor, { ...queryOf(request), ...params } as Input);
    const encodedName = encodeURIComponent(name.toWellFormed()).replace(/['()*]/g, "_");
    const headers = {
      "content-type": type,
      "content-disposition": `attachment; filename*=UTF-8''${encodedName}`,
      "content-security-policy": "sandbox; default-src 'none'",
      "x-content-type-options": "nosniff",
      "cache-control": "no-store",
    };
    return new Response(Readable.toWeb(Readable.from(parts, { objectMode: false })) as ReadableStream, {
      headers,
    });
  });
}
