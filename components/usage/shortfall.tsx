import type { ReactNode } from "react";
import { Notice } from "@/components/ui/notice";
import type { ModelStep } from "@/lib/domain/step";

const WORDS = {
  cut_off: "This reply reached the model's output limit. Ask it to go on.",
  filtered: "The provider's content filter stopped this reply.",
  empty: "The model ended its turn without a reply.",
};

/** Says why a reply stops short, if it does. */
export function Shortfall({ step: { shortfall } }: { step: ModelStep }): ReactNode {
  if (!shortfall) return null;
  return (
    <div className="text-sm not-first:mt-2">
      <Notice tone={shortfall === "empty" ? "neutral" : "warn"}>{WORDS[shortfall]}</Notice>
    </div>
  );
}
