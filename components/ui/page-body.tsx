import clsx from "clsx";
import type { ReactNode } from "react";

type Props = { label: string; wide?: boolean; children: ReactNode };

export function PageBody({ label, wide, children }: Props): ReactNode {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it
    <section tabIndex={0} aria-label={label} className="relative flex-1 overflow-y-auto -outline-offset-2">
      <div className={clsx("mx-auto space-y-6 px-4 py-6", wide ? "max-w-5xl" : "max-w-3xl")}>{children}</div>
    </section>
  );
}
