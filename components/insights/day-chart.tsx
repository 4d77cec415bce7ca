import type { ReactNode } from "react";

type Props = { what: string; days: { day: string; value: number | null }[]; format(value: number): string };

const dayName = (day: string): string =>
  new Date(day).toLocaleDateString("en", { month: "short", day: "numeric", timeZone: "UTC" });

/** One bar a day, from zero. A screen reader gets the days as a list. */
export function DayChart({ what, days, format }: Props): ReactNode {
  const largest = Math.max(0, ...days.map(({ value }) => value ?? 0));
  return (
    <div className="space-y-1 text-muted text-xs">
      <p>{largest > 0 ? format(largest) : "None in this period"}</p>
      <ol aria-label={what} className="flex h-28 gap-px border-y [border-top-style:dashed]">
        {days.map(({ day, value }) => {
          const text = `${dayName(day)}: ${value === null ? "none" : format(value)}`;
          return (
            <li key={day} title={text} className="relative flex min-w-0 flex-1 items-end hover:bg-hover">
              <span className="sr-only">{text}</span>
              {Boolean(value) && (
                <span
                  style={{ height: `${(100 * (value ?? 0)) / largest}%` }}
                  className="min-h-0.5 flex-1 rounded-t-xs bg-accent"
                />
              )}
            </li>
          );
        })}
      </ol>
      <p className="flex justify-between">
        <span>{days[0] && dayName(days[0].day)}</span>
        <span>Today</span>
      </p>
    </div>
  );
}
