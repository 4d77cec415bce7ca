import type { ReactNode } from "react";

type Props = { title: string; aside?: ReactNode; children: ReactNode };

export function Section({ title, aside, children }: Props): ReactNode {
  return (
    // biome-ignore lint/a11y/useSemanticElements: a named section is a landmark, and a page has many cards
    <div role="group" aria-label={title} className="min-w-0 space-y-2">
      <div className="flex items-center justify-between gap-2 text-muted text-xs">
        <h3 className="font-medium">{title}</h3>
        {aside}
      </div>
      {children}
    </div>
  );
}
