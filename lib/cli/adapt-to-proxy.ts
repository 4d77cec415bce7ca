import type { IncomingMessage, ServerResponse } from "node:http";
import { settings } from "@/lib/infra/settings";

const YEAR_SECONDS = 365 * 24 * 60 * 60;

/** Leaves only forwarding headers that can be believed, whatever the client or the proxy sent. */
export function adaptToProxy({ headers, socket }: IncomingMessage, response: ServerResponse): void {
  const { origin, proxies } = settings.get();
  // Each proxy appends the address that it saw. What comes before those is the client's own claim.
  const hops = [...(headers["x-forwarded-for"]?.toString().split(",") ?? []), socket.remoteAddress];
  headers["x-forwarded-for"] = hops[Math.max(0, hops.length - 1 - proxies)]?.trim();
  // Next.js refuses a server action whose Origin differs from this, and many proxies rewrite Host.
  if (headers.origin === origin) headers["x-forwarded-host"] = new URL(origin).host;
  if (origin.startsWith("https:")) response.setHeader("strict-transport-security", `max-age=${YEAR_SECONDS}`);
}
