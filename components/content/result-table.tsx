import clsx from "clsx";
import { lazy, memo, type ReactNode, Suspense, useState } from "react";
import type { Json } from "@/lib/domain/json";
import { barsOf, isLabelColumn, readTable, type Table } from "@/lib/domain/table";
import { plural } from "@/lib/domain/text";
import { LongText, ShowMore } from "./long-text";
import { VisibleText } from "./visible-text";

const BarChart = lazy(() => import("./bar-chart"));

const FIRST_ROWS = 10;
const MORE_ROWS = 200;

function Cell({ value, column }: { value: Json; column: string }): ReactNode {
  if (value === null) return <span className="text-muted">null</span>;
  if (typeof value !== "number") {
    const text = typeof value === "string" ? value : JSON.stringify(value);
    return <LongText text={text} limit={200} className="w-max max-w-sm" />;
  }
  return isLabelColumn(column) ? value : value.toLocaleString("en", { maximumSignificantDigits: 21 });
}

function Rows({ table: { columns, rows }, count }: { table: Table; count: number }): ReactNode {
  const align = columns.map((name, i) => {
    const isAmount =
      !isLabelColumn(name) && rows.every((row) => row[i] === null || typeof row[i] === "number");
    return clsx("px-3 py-1 align-top", isAmount ? "text-right" : "text-left");
  });
  // biome-ignore-start lint/suspicious/noArrayIndexKey: a result never changes, and its rows have no identity
  return (
    <table className="w-full tabular-nums">
      <thead className="bg-subtle text-muted">
        <tr>
          {columns.map((name, i) => (
            <th key={i} scope="col" className={clsx(align[i], "whitespace-nowrap font-medium")}>
              <VisibleText text={name} />
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.slice(0, count).map((row, r) => (
          <tr key={r} className="border-t">
            {row.map((value, i) => (
              <td key={i} className={align[i]}>
                <Cell value={value} column={columns[i] ?? ""} />
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
  // biome-ignore-end lint/suspicious/noArrayIndexKey: see above
}

/** A tool's result as a table, with a bar chart where one fits. Nothing, if the result is not tabular. */
export const ResultTable = memo(function ResultTable({ text }: { text: string }): ReactNode {
  const [count, setCount] = useState(FIRST_ROWS);
  const table = readTable(text);
  if (!table) return null;
  const bars = barsOf(table);
  const hidden = table.rows.length - count;
  return (
    <div className="overflow-hidden rounded-lg border text-sm">
      <div className={clsx("grid", bars && "md:grid-cols-2")}>
        {/* biome-ignore lint/a11y/noNoninteractiveTabindex lint/a11y/useSemanticElements: a keyboard must be able to scroll it */}
        <div role="group" aria-label="Result" tabIndex={0} className="overflow-x-auto -outline-offset-2">
          <Rows table={table} count={count} />
        </div>
        {bars && (
          <div className="min-h-44 min-w-0 p-3 max-md:border-t md:border-l">
            <Suspense>
              <BarChart {...bars} />
            </Suspense>
          </div>
        )}
      </div>
      <div className="flex flex-wrap items-center gap-x-3 border-t px-3 py-1 text-muted text-xs">
        {plural(table.rows.length, "row")}
        {table.truncated && ", cut short by the tool's limit"}
        {hidden > 0 && (
          <ShowMore onClick={() => setCount(count + MORE_ROWS)}>
            Show {plural(Math.min(hidden, MORE_ROWS), "more row")}
          </ShowMore>
        )}
      </div>
    </div>
  );
});
