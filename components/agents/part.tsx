import type { ReactNode } from "react";

/** A titled part of an agent's page. Parts of a subagent are `nested`. */
export function Part({
  title,
  nested,
  children,
}: {
  title: string;
  nested?: boolean;
  children: ReactNode;
}): ReactNode {
  const Heading = nested ? "h3" : "h2";
  return (
    <div className="min-w-0 space-y-2">
      <Heading className="font-medium text-muted text-xs">{title}</Heading>
      {children}
    </div>
  );
}
