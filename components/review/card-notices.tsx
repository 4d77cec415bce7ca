import { type ReactNode, useState } from "react";
import { feed } from "@/components/commands/use-intent";
import { JsonDiff } from "@/components/content/json-diff";
import { LongText } from "@/components/content/long-text";
import { Button } from "@/components/ui/button";
import { ErrorNotice, Notice } from "@/components/ui/notice";
import { Section } from "@/components/ui/page-frame";
import { awaitsPerson } from "@/lib/domain/review";
import { WhoDecided } from "./decision-record";
import { Refused } from "./decision-row";
import { editableArgs } from "./draft";
import type { Review } from "./use-review";

const EXPIRED = "This expired while you had it open, so it will not run.";

/** What a person had prepared when someone else, or the clock, settled the action. */
function Overtaken({ review: { action, draft, unsent, discard } }: { review: Review }): ReactNode {
  const texts = [...new Set([draft.reason, draft.response])].filter((text): text is string => Boolean(text));
  const decision = action.status === "cancelled" ? undefined : action.decisions.at(-1);
  const drop = (
    <Button size="small" onClick={discard}>
      Discard
    </Button>
  );
  return (
    <div className="rounded-lg border border-warn/40 p-3">
      <Section title="Your unsent draft" aside={drop}>
        <p role="alert">
          {action.status === "expired" ? (
            "This expired"
          ) : decision ? (
            <WhoDecided decision={decision} />
          ) : (
            "This ended"
          )}{" "}
          before you sent yours.
        </p>
        {draft.edit && unsent.includes("edit") && (
          <JsonDiff
            call={action}
            before={editableArgs(action)}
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

const DRAFTS = { edit: "an edit", reject: "a reason to reject", respond: "a result" };

/** What stands between the person and a decision, beside the buttons, where their eyes are. */
export function CardNotices({ review }: { review: Review }): ReactNode {
  const { action, unsent, guard, mode, busy } = review;
  const [openedAs] = useState(action.status);
  const isOpen = action.offered.length > 0;
  const isPending = action.status === "pending";
  const blocksApproval = action.offered.includes("approve") && !mode && unsent.length > 0;
  const isOvertaken = !isPending && !busy && unsent.length > 0;
  const small = (label: string, onClick: () => void): ReactNode => (
    <Button size="small" className="-my-1" onClick={onClick}>
      {label}
    </Button>
  );
  return (
    <>
      {isOvertaken && <Overtaken review={review} />}
      {!isOvertaken && openedAs === "pending" && action.status === "expired" ? (
        <Notice tone="warn" role="alert">
          {EXPIRED}
        </Notice>
      ) : (
        <ErrorNotice error={review.error} />
      )}
      {isOpen && guard.changed && mode !== "edit" && (
        <Notice
          tone="warn"
          role="alert"
          action={small("I have checked", () => feed({ type: "press", on: action.id }))}
        >
          The arguments changed while you had this open. Read them again, then press Esc or click the card.
        </Notice>
      )}
      {blocksApproval && (
        <Notice action={small("Discard", review.discard)}>
          You have not sent {unsent.map((each) => DRAFTS[each]).join(" or ")} that you began. Send it or
          discard it before you approve.
        </Notice>
      )}
      {awaitsPerson(action) && action.restriction && <p className="text-muted">{action.restriction}</p>}
      {isOpen && (guard.refusal !== "draft" || unsent.length > 0) && (
        <Refused
          guard={guard}
          outcome={isPending && !mode && action.kind === "approval" ? "Not approved" : "Not sent"}
        />
      )}
    </>
  );
}
