import type { ReactNode } from "react";

export function PageBody({ label, children }: { label: string; children: ReactNode }): ReactNode {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it
    <section tabIndex={0} aria-label={label} className="relative flex-1 overflow-y-auto -outline-offset-2">
      <div className="mx-auto max-w-3xl space-y-6 px-4 py-6">{children}</div>
    </section>
  );
}
