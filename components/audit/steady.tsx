"use client";

import { type ReactNode, useState } from "react";
import { Button } from "@/components/ui/button";

type Props = { heading: string; version: string; children: ReactNode };

/** Keeps what it first showed while the page refreshes around it, until the reader asks for what is new. */
export function Steady({ heading, version, children }: Props): ReactNode {
  const [held, setHeld] = useState({ version, children });
  return (
    <div className="space-y-2">
      <div className="flex h-9 items-center justify-between gap-2">
        <p className="text-muted">{heading}</p>
        {held.version !== version && (
          <Button size="small" onClick={() => setHeld({ version, children })}>
            Show new entries
          </Button>
        )}
      </div>
      <div className="space-y-4">{held.children}</div>
    </div>
  );
}
