import type { ReactNode } from "react";
import { Button } from "./button";
import { Notice } from "./notice";

type Props = { what: string; query: { error: Error | null; refetch(): unknown } };

/** Stands in for something that is still being read, or could not be. */
export function Pending({ what, query: { error, refetch } }: Props): ReactNode {
  if (!error) return <p className="text-muted">Reading {what}…</p>;
  const again = (
    <Button size="small" onClick={() => refetch()}>
      Try again
    </Button>
  );
  return (
    <Notice tone="bad" role="alert" action={again}>
      Could not read {what}. {error.message}
    </Notice>
  );
}
