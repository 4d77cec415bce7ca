import clsx from "clsx";
import { type ReactNode, useState } from "react";
import type { Mark } from "@/lib/domain/risk/mark";
import { ShowMore } from "../long-text";
import { Marks } from "../marks";

const AT_A_TIME = 20;

type Props<Item> = { label: string; items: Item[]; boxed?: boolean; children(item: Item): ReactNode };

/** Things found in a value, each with its marks. In a long list, the first with each mark is never folded away. */
export function MarkedList<Item extends { marks: Mark[] }>({
  label,
  items,
  boxed,
  children,
}: Props<Item>): ReactNode {
  const [count, setCount] = useState(AT_A_TIME);
  if (items.length === 0) return null;
  const seen = new Set<string>();
  const isNews = ({ marks }: Item): boolean =>
    seen.size < marks.reduce((all, mark) => all.add(mark.label), seen).size;
  const shown = [...items.entries()].filter(([index, item]) => isNews(item) || index < count);
  return (
    <div>
      <ol
        aria-label={label}
        className={clsx("text-xs leading-5", boxed ? "divide-y rounded-md border" : "space-y-1")}
      >
        {shown.map(([index, item]) => (
          <li
            key={index}
            className={clsx(
              "flex flex-wrap items-center gap-x-2 gap-y-0.5",
              boxed && "justify-between px-3 py-1.5",
            )}
          >
            <span className="min-w-0 font-mono wrap-anywhere">{children(item)}</span>
            <Marks marks={item.marks} />
          </li>
        ))}
      </ol>
      {shown.length < items.length && (
        <ShowMore onClick={() => setCount(count * 10)}>
          Show more of the other {(items.length - shown.length).toLocaleString("en")}
        </ShowMore>
      )}
    </div>
  );
}
