import type { ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import type { ActionView } from "@/lib/domain/action";

export function EditedBadge({
  edited,
  summaryOutdated,
}: Pick<ActionView, "edited" | "summaryOutdated">): ReactNode {
  return (
    edited && (
      <Badge tone="accent">{summaryOutdated ? "Edited after this summary was written" : "Edited"}</Badge>
    )
  );
}
