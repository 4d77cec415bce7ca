import type { ReactNode } from "react";
import { spellInvisible, splitInvisible } from "@/lib/domain/invisible-characters";

const MAX_PARTS = 200;

/** Text with each invisible or direction-changing character replaced by a label. */
export function VisibleText({ text }: { text: string }): ReactNode {
  const parts = splitInvisible(text);
  if (parts.length > MAX_PARTS) return spellInvisible(text);
  return parts.map(({ offset, text: run, invisible }) =>
    invisible ? (
      <span
        key={offset}
        dir="ltr"
        title={`Hidden character: ${invisible.name}`}
        className="mx-px whitespace-nowrap rounded-sm border border-warn/50 bg-warn-soft px-0.5 font-mono font-normal text-[11px] text-warn"
      >
        {invisible.code}
      </span>
    ) : (
      run
    ),
  );
}
