import type { ReactNode } from "react";

/** Wherever content is cut short, this says so and offers the rest. */
export function ShowMore({ onClick, children }: { onClick(): void; children: ReactNode }): ReactNode {
  return (
    <button
      type="button"
      onClick={onClick}
      className="my-0.5 block min-h-6 rounded bg-accent-soft px-2 text-left font-medium font-sans text-accent-ink text-xs hover:underline"
    >
      {children}
    </button>
  );
}
