import type { ReactNode } from "react";
import { JsonDiff } from "@/components/content/json-diff";
import { LongText } from "@/components/content/long-text";
import { Button } from "@/components/ui/button";
import { Section } from "@/components/ui/section";
import { WhoDecided } from "./decision-record";
import type { Review } from "./use-review";

/** What a person had prepared when someone else, or the clock, settled the action. */
export function UnsentDraft({ review: { action, draft, busy, discard } }: { review: Review }): ReactNode {
  const texts = [...new Set([draft.reason, draft.response])].filter((text): text is string => Boolean(text));
  if (action.status === "pending" || busy || (!draft.edit && texts.length === 0)) return null;
  const settled = action.status !== "expired" && action.status !== "cancelled";
  const decision = settled ? action.decisions.at(-1) : undefined;
  return (
    <div className="rounded-lg border border-warn/40 p-3">
      <Section
        title="Your unsent draft"
        aside={
          <Button size="small" onClick={discard}>
            Discard
          </Button>
        }
      >
        <p role="alert">
          {decision ? <WhoDecided decision={decision} /> : "This ended"} before you sent yours.
        </p>
        {draft.edit && (
          <JsonDiff
            before={action.inputArgs ?? action.proposedArgs}
            after={draft.edit.form.value}
            same="No changes."
          />
        )}
        {texts.map((text) => (
          <LongText key={text} text={text} className="border-line-strong border-l-2 pl-3" />
        ))}
      </Section>
    </div>
  );
}
