import type { ReactNode } from "react";
import { Disclosure } from "@/components/ui/disclosure";
import type { ModelUsage } from "@/lib/domain/usage";
import { UsageFigures, usageSummary } from "./usage-figures";

export function StepUsage({ usage }: { usage: ModelUsage }): ReactNode {
  return (
    <Disclosure className="text-xs" summary={usageSummary(usage)}>
      <UsageFigures usage={usage} first={["Model", usage.model]} />
    </Disclosure>
  );
}
