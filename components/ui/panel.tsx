import type { ReactNode } from "react";

type Props = { title: string; about?: ReactNode; children: ReactNode };

/** A titled part of a page of settings or figures. */
export function Panel({ title, about, children }: Props): ReactNode {
  return (
    // biome-ignore lint/a11y/useSemanticElements: a named section is a landmark, and a page has many panels
    <div role="group" aria-label={title} className="min-w-0 space-y-3 rounded-lg border p-4">
      <div>
        <h2 className="font-medium text-base">{title}</h2>
        {about && <p className="text-muted">{about}</p>}
      </div>
      {children}
    </div>
  );
}
