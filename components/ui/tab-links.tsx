import clsx from "clsx";
import Link from "next/link";
import type { ReactNode } from "react";

type Props = { label: string; tabs: { label: string; href: string; current: boolean }[] };

/** Switches between the views of one page, each of which has an address. */
export function TabLinks({ label, tabs }: Props): ReactNode {
  return (
    <nav aria-label={label} className="flex shrink-0 rounded-md bg-hover p-0.5">
      {tabs.map((tab) => (
        <Link
          key={tab.label}
          href={tab.href}
          prefetch={false}
          aria-current={tab.current ? "true" : undefined}
          className={clsx(
            "flex h-6 items-center rounded px-2 font-medium text-xs pointer-coarse:h-8",
            tab.current ? "bg-raised shadow-control" : "text-muted hover:text-ink",
          )}
        >
          {tab.label}
        </Link>
      ))}
    </nav>
  );
}
