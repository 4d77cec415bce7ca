"use client";

import { useRouter } from "next/navigation";
import type { ReactNode } from "react";
import { useLive } from "@/components/live/live-provider";
import { queries } from "@/components/live/queries";
import { Button } from "@/components/ui/button";

/** The trail on show stays still until the reader asks for what is new. `shown` is its newest entry. */
export function NewEntries({
  filters,
  shown,
}: {
  filters: Record<string, string>;
  shown: number;
}): ReactNode {
  const router = useRouter();
  const [newest] = useLive(queries.newestEntry(filters), { items: [], next: null }).items;
  if (!newest || newest.seq <= shown) return null;
  return (
    <Button size="small" onClick={() => router.refresh()}>
      Show new entries
    </Button>
  );
}
