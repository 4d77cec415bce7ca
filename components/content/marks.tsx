import clsx from "clsx";
import { TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { TONES } from "@/components/ui/badge";
import { spellInvisible } from "@/lib/domain/invisible-characters";
import type { Mark } from "@/lib/domain/risk/mark";

/** Labels wrap and are never cut. Those past `limit` are counted. */
export function Marks({ marks, limit = marks.length }: { marks: Mark[]; limit?: number }): ReactNode {
  if (marks.length === 0) return null;
  return (
    <span data-marks className="flex min-w-0 flex-wrap items-center gap-1 font-medium font-sans text-xs">
      {marks.slice(0, limit).map(({ kind, label }) => (
        <span
          key={label}
          className={clsx(
            "flex min-w-0 gap-1 rounded px-1.5 py-0.5 wrap-anywhere",
            TONES[kind === "destroys" || kind === "deceives" ? "bad" : "warn"],
          )}
        >
          <TriangleAlert aria-hidden className="mt-0.5 size-3 shrink-0" />
          {spellInvisible(label)}
        </span>
      ))}
      {marks.length > limit && <span className="text-muted">+{marks.length - limit} more</span>}
    </span>
  );
}
