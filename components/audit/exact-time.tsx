import type { ReactNode } from "react";

/** In UTC, so that everyone who reads or prints the record sees the same. */
export function ExactTime({ at }: { at: string }): ReactNode {
  return (
    <time dateTime={at} className="whitespace-nowrap tabular-nums">
      {at.slice(0, 19).replace("T", " ")} UTC
    </time>
  );
}
