import type { ReactNode } from "react";

export function KeyCap({ children }: { children: string }): ReactNode {
  return (
    <kbd className="min-w-5 rounded border border-line-strong px-1 text-center font-sans text-muted text-xs leading-4.5">
      {children}
    </kbd>
  );
}
