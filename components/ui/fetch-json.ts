import type { ErrorBody, Result } from "@/lib/domain/errors";

/**
 * Calls the HTTP API as the signed-in person. Next.js runs server actions one at a time, so a read that may
 * be slow goes this way, where it cannot hold up a decision.
 */
export async function fetchJson<T>(
  path: string,
  { body, ...init }: { body?: unknown; signal?: AbortSignal; keepalive?: boolean } = {},
): Promise<Result<T>> {
  const post = {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(body),
  };
  try {
    const response = await fetch(`/api/v1${path}`, body === undefined ? init : { ...init, ...post });
    const answer: unknown = await response.json();
    if (response.ok) return { ok: true, value: answer as T };
    return { ok: false, error: (answer as { error: ErrorBody }).error };
  } catch {
    return { ok: false, error: { code: "unavailable", message: "The server did not answer." } };
  }
}
