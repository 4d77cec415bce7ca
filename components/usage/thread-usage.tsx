import { Coins } from "lucide-react";
import { lazy, type ReactNode, Suspense, useState } from "react";
import { Button } from "@/components/ui/button";
import { plural } from "@/lib/domain/text";
import type { UsageTotal } from "@/lib/domain/usage";
import { UsageFigures, usageSummary } from "./usage-figures";

const Dialog = lazy(async () => ({ default: (await import("@/components/ui/dialog")).Dialog }));

export function ThreadUsage({ usage, isFork }: { usage: UsageTotal; isFork: boolean }): ReactNode {
  const [open, setOpen] = useState(false);
  if (usage.calls === 0) return null;
  return (
    <>
      <Button variant="ghost" size="small" onClick={() => setOpen(true)}>
        <Coins /> <span className="tabular-nums max-lg:sr-only">{usageSummary(usage)}</span>
      </Button>
      {open && (
        <Suspense>
          <Dialog
            title="Tokens and cost"
            description={`For this thread and its subagents${isFork ? ", since the fork" : ""}. The timeline has each step's.`}
            onClose={() => setOpen(false)}
          >
            <UsageFigures usage={usage} first={["Model calls", usage.calls.toLocaleString("en")]} />
            {usage.unpricedCalls > 0 && (
              <p className="text-muted text-xs">
                The cost leaves out {plural(usage.unpricedCalls, "call")}. Add the model to{" "}
                <code>prices</code> in the config to count those to come.
              </p>
            )}
          </Dialog>
        </Suspense>
      )}
    </>
  );
}
