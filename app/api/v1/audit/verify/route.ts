import { apiRoute, queryOf, rawRoute } from "@/app/_server/api-route";
import { json } from "@/app/_server/responses";
import { verifyAudit, verifyExport } from "@/lib/server/audit/verify-audit";

export const GET = apiRoute(verifyAudit);

/** The body is an export, of any length. It is read a line at a time and never kept. */
export const POST = rawRoute(async (actor, request) => {
  const bytes = (request.body ?? new Blob().stream()).values({ preventCancel: true });
  return json(await verifyExport(actor, { bytes, head: queryOf(request).head }));
});
