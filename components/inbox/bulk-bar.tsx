import { X } from "lucide-react";
import { lazy, type ReactNode, Suspense, useState } from "react";
import { useCommands } from "@/components/commands/commands";
import { readNow } from "@/components/live/live-provider";
import { queries } from "@/components/live/queries";
import { Button } from "@/components/ui/button";
import { ErrorNotice } from "@/components/ui/notice";
import { type Operation, useOperation } from "@/components/ui/use-operation";
import type { BulkDecision, BulkItem, BulkOutcome } from "@/lib/domain/review";
import type { Checked } from "./use-queue";

const BulkDialog = lazy(() => import("./bulk-dialog"));

export type DecideMany = Operation<BulkDecision, BulkOutcome[]>;

export function BulkBar({ checked, decide }: { checked: Checked; decide: DecideMany }): ReactNode {
  const [confirming, setConfirming] = useState<{ type: BulkDecision["type"]; items: BulkItem[] }>();
  const { run, busy, error } = useOperation((ids: string[]) => readNow(queries.bulk(ids)));
  const any = checked.ids.length > 0;

  async function confirm(type: BulkDecision["type"]): Promise<void> {
    const result = await run(checked.ids);
    if (result?.ok) setConfirming({ type, items: result.value.items });
  }

  useCommands(
    any
      ? [
          {
            label: "Approve the selected",
            group: "Decide",
            key: "A",
            role: "opens",
            run: () => confirm("approve"),
          },
          {
            label: "Reject the selected",
            group: "Decide",
            key: "R",
            role: "opens",
            run: () => confirm("reject"),
          },
          { label: "Clear the selection", group: "Queue", run: checked.clear },
        ]
      : [],
  );

  return (
    <>
      {any && (
        <section aria-label="Selection" className="space-y-2 border-t px-3 py-3">
          <ErrorNotice error={error} />
          <div className="flex items-center gap-2">
            <Button variant="ghost" size="icon" aria-label="Clear the selection" onClick={checked.clear}>
              <X />
            </Button>
            <span role="status" className="mr-auto whitespace-nowrap font-medium">
              {checked.ids.length} selected
            </span>
            <Button aria-disabled={busy} title="Shift+A" onClick={() => confirm("approve")}>
              Approve…
            </Button>
            <Button aria-disabled={busy} title="Shift+R" onClick={() => confirm("reject")}>
              Reject…
            </Button>
          </div>
        </section>
      )}
      <Suspense>
        {confirming && (
          <BulkDialog
            {...confirming}
            decide={decide}
            onDecided={checked.clear}
            onClose={() => setConfirming(undefined)}
          />
        )}
      </Suspense>
    </>
  );
}
