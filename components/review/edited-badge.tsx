import type { ReactNode } from "react";
import { Badge } from "@/components/ui/badge";

/** A summary describes the call as it was proposed. */
export function EditedBadge(): ReactNode {
  return <Badge tone="accent">Edited after this summary was written</Badge>;
}
