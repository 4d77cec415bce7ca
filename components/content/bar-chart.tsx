import clsx from "clsx";
import type { ReactNode } from "react";
import { spellInvisible } from "@/lib/domain/invisible-characters";
import type { Bars } from "@/lib/domain/table";
import { oneLine } from "@/lib/domain/text";

/** More than this many bars stand upright, with labels only at the ends. */
const MOST_LABELLED = 12;

const shown = (text: string): string => spellInvisible(oneLine(text, 80));

/** Bars start at zero. The table beside it has the same figures for a screen reader. */
export default function BarChart({ measure, bars }: Bars): ReactNode {
  const largest = Math.max(...bars.map(({ value }) => value));
  const upright = bars.length > MOST_LABELLED;
  const drawn = bars.map(({ label, value }) => ({
    key: label,
    label: shown(label),
    title: `${shown(label)}: ${value.toLocaleString("en")}`,
    length: `${(100 * value) / largest}%`,
  }));
  return (
    <div
      role="img"
      aria-label={`Bar chart of ${shown(measure)}`}
      className="flex h-full max-h-80 flex-col gap-2 text-muted text-xs"
    >
      <p className="truncate">
        {shown(measure)}, from 0 to {largest.toLocaleString("en")}
      </p>
      <div
        className={clsx(
          "flex-1",
          upright
            ? "flex min-h-32 items-end gap-px border-b"
            : "grid grid-cols-[fit-content(45%)_1fr] items-center gap-x-2 gap-y-1",
        )}
      >
        {drawn.map(({ key, label, title, length }) =>
          upright ? (
            <div
              key={key}
              title={title}
              style={{ height: length }}
              className="flex-1 rounded-t-xs bg-accent"
            />
          ) : (
            <div key={key} title={title} className="contents">
              <span className="truncate">{label}</span>
              <div style={{ width: length }} className="h-3.5 rounded-r-xs bg-accent" />
            </div>
          ),
        )}
      </div>
      {upright && (
        <p className="flex justify-between gap-4 *:truncate">
          <span>{drawn[0]?.label}</span>
          <span>{drawn.at(-1)?.label}</span>
        </p>
      )}
    </div>
  );
}
