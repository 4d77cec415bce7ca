import { Fragment, type ReactNode } from "react";

type Row = { label: string; value: number; text: string };

export function BarRows({ rows }: { rows: Row[] }): ReactNode {
  const largest = Math.max(...rows.map(({ value }) => value)) || 1;
  return (
    <dl className="grid grid-cols-[fit-content(35%)_minmax(0,1fr)] items-center gap-x-3 gap-y-2">
      {rows.map(({ label, value, text }) => (
        <Fragment key={label}>
          <dt className="truncate">{label}</dt>
          <dd className="flex items-center gap-2 text-muted text-xs tabular-nums">
            {value > 0 && (
              <span
                style={{ width: `${(60 * value) / largest}%` }}
                className="h-3 min-w-0.5 shrink-0 rounded-r-xs bg-accent"
              />
            )}
            {text}
          </dd>
        </Fragment>
      ))}
    </dl>
  );
}
