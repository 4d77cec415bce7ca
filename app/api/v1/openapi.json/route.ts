import { openApiDocument } from "@/app/_server/openapi/document";
import { json } from "@/app/_server/responses";

export const dynamic = "force-dynamic";

/** It describes the product and nothing of this installation, so it needs no token. */
export function GET(): Response {
  return json(openApiDocument());
}
