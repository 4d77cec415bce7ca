import { ERROR_STATUS } from "@/lib/domain/errors";
import { toErrorBody } from "@/lib/server/to-error-body";

export function json(body: unknown, status = 200): Response {
  const text = JSON.stringify(body);
  const headers = {
    "content-type": "application/json",
    // Without it, even the shortest answer would be compressed.
    "content-length": `${Buffer.byteLength(text)}`,
    "cache-control": "no-store",
    "x-content-type-options": "nosniff",
  };
  return new Response(text, { status, headers });
}

export function errorResponse(cause: unknown): Response {
  const error = toErrorBody(cause);
  const response = json({ error }, ERROR_STATUS[error.code]);
  if (error.code === "unauthenticated") response.headers.set("www-authenticate", "Bearer");
  return response;
}
