import clsx from "clsx";
import { Check, MessageSquare, Pencil, X } from "lucide-react";
import type { ReactNode } from "react";
import { type Command, useCommands } from "@/components/commands/commands";
import { ValueView } from "@/components/content/value-view";
import { VisibleText } from "@/components/content/visible-text";
import { emitSignal } from "@/components/live/connect";
import { Button, SEND_KEYS } from "@/components/ui/button";
import { ErrorNotice, Notice } from "@/components/ui/notice";
import { useHydrated, useOperation } from "@/components/ui/use-operation";
import type { ActionView, Resolution } from "@/lib/domain/action";
import { describeApprovals } from "@/lib/domain/receipt";
import type { Forecast } from "@/lib/domain/review";
import { oneLine } from "@/lib/domain/text";
import { RejectForm, RespondForm } from "./decision-forms";
import type { Review, ReviewOperations } from "./use-review";
import { type Edit, surpriseOf } from "./use-review";
import { useSeen } from "./use-seen";

function Consequences({ action, forecast }: { action: ActionView; forecast: Forecast }): ReactNode {
  const { summary, approvalsNeeded, reviewers, restriction, transformed, args } = forecast;
  const needsOthers = approvalsNeeded > 1 || restriction !== null;
  return (
    <Notice tone={surpriseOf(action, forecast) ? "warn" : "neutral"}>
      <p>
        It becomes{" "}
        <bdi className="font-medium">
          “<VisibleText text={oneLine(summary, 300)} />”
        </bdi>
        {needsOthers && `, and needs ${describeApprovals(approvalsNeeded, reviewers)}`}.{" "}
        {restriction
          ? `Your edit will not count as one. ${restriction}`
          : needsOthers && "Yours is the first."}
        {action.approvals > 0 && " Approvals given so far will no longer count."}
      </p>
      {transformed && (
        <div className="mt-1 space-y-1">
          <p>The tool's schema changes what you typed. The tool will get:</p>
          <div className="rounded-lg bg-surface text-ink">
            <ValueView value={args} dense />
          </div>
        </div>
      )}
    </Notice>
  );
}

function EditButtons({ review, edit }: { review: Review; edit: Edit }): ReactNode {
  const { shown, isCurrent } = edit.forecast;
  const label = shown?.restriction ? "Save changes" : "Approve with changes";
  return (
    // The forecast goes on the side where it does not move the buttons.
    <div className="flex flex-col gap-2 in-data-inline:flex-col-reverse">
      <div
        role="status"
        aria-busy={shown && !isCurrent}
        className={clsx("empty:hidden", !isCurrent && "grayscale")}
      >
        {shown?.changed && <Consequences action={review.action} forecast={shown} />}
      </div>
      {edit.held && (
        <p role="alert" className="text-muted text-xs">
          Not sent yet. Read what changes, then send it again.
        </p>
      )}
      <div className="flex flex-wrap items-center gap-2">
        <Button
          type="submit"
          form={edit.formId}
          variant="primary"
          aria-disabled={!edit.ready || edit.checking || review.busy}
          shortcut={SEND_KEYS}
        >
          {edit.changed ? label : "Approve unchanged"}
        </Button>
        <Button onClick={() => review.open(undefined)}>Back</Button>
        {review.draft.edit && (
          <Button
            variant="ghost"
            onClick={() => review.update({ edit: undefined, openedAt: review.action.revision })}
          >
            Undo my changes
          </Button>
        )}
      </div>
    </div>
  );
}

const CHOICES: { outcome: Resolution; label: string }[] = [
  { outcome: "succeeded", label: "It happened" },
  { outcome: "failed", label: "It did not" },
  { outcome: "retry", label: "Run it again" },
];

type ResolutionBarProps = { action: ActionView; resolve: ReviewOperations["resolve"] };

/** Settles an action whose outcome is unknown. */
export function ResolutionBar({ action, resolve }: ResolutionBarProps): ReactNode {
  const { run, busy, error } = useOperation(resolve);
  const { seen, ifSeen } = useSeen(
    `${action.id}:${action.attempt}:${action.revision}:${action.decisions.length}`,
  );
  async function choose(outcome: Resolution): Promise<void> {
    const result = await run({
      actionId: action.id,
      outcome,
      attempt: action.attempt,
      revision: action.revision,
    });
    if (result?.ok || result?.error.code === "conflict")
      emitSignal({ type: "action", threadId: action.threadId, actionId: action.id });
  }
  return (
    <>
      <ErrorNotice error={error} />
      <p className="text-muted">
        Check the system that this tool acts on, then say what you found. If it did happen, running it again
        may repeat the effect.
        {action.approvalsNeeded > 1 &&
          ` It runs again only once ${action.approvalsNeeded} people have asked.`}
      </p>
      <div className="flex flex-wrap gap-2">
        {CHOICES.filter(({ outcome }) => action.offered.includes(outcome)).map(({ outcome, label }) => (
          <Button key={outcome} aria-disabled={!seen || busy} onClick={() => ifSeen(() => choose(outcome))}>
            {label}
          </Button>
        ))}
      </div>
    </>
  );
}

const FORMS = [
  { mode: "edit", label: "Edit", key: "e", icon: Pencil },
  { mode: "reject", label: "Reject", key: "r", icon: X },
  { mode: "respond", label: "Respond", key: "s", icon: MessageSquare },
] as const;

/** `keys` is "paused" while another card is on its way to replace this one. */
export type Keys = "on" | "paused" | "off";

/** A button for each decision on offer and no others, or the form of the one that was chosen. */
export function DecisionBar({ review, edit, keys }: { review: Review; edit: Edit; keys: Keys }): ReactNode {
  const { action, draft, mode, busy } = review;
  const { seen, refused, ifSeen } = useSeen(`${action.id}:${action.revision}`);
  const hydrated = useHydrated();
  const forms = FORMS.filter((form) => action.offered.includes(form.mode));
  const canApprove = action.offered.includes("approve") && !mode;
  const approve = (byKey: boolean): void => ifSeen(() => review.decide({ type: "approve" }, byKey));

  const commands: Command[] = forms.map((form) => ({
    label: form.label,
    group: "Decide",
    key: form.key,
    run: () => review.open(form.mode),
  }));
  if (canApprove) {
    commands.unshift({
      label: "Approve and go to the next",
      group: "Decide",
      key: "a",
      run: () => approve(true),
    });
  }
  useCommands(keys === "on" ? commands : []);

  if (mode === "edit") return <EditButtons review={review} edit={edit} />;
  if (mode === "reject") return <RejectForm review={review} />;
  if (mode === "respond" || action.kind === "question") return <RespondForm review={review} />;

  const drafted = { edit: draft.edit, reject: draft.reason, respond: draft.response };
  const shortcut = (key: string): string | undefined => (keys === "off" ? undefined : key.toUpperCase());
  return (
    <div className="grid grid-cols-2 items-center gap-2 sm:flex sm:flex-wrap">
      {canApprove && (
        <Button
          variant="primary"
          shortcut={shortcut("a")}
          aria-disabled={!seen || busy}
          // The second click of a double click may land on a card that has moved under the pointer.
          onClick={({ detail }) => detail < 2 && approve(false)}
        >
          <Check /> Approve
        </Button>
      )}
      {forms.map(({ mode: form, label, key, icon: Icon }) => (
        <Button key={form} shortcut={shortcut(key)} disabled={!hydrated} onClick={() => review.open(form)}>
          <Icon /> {label}
          {drafted[form] && <span className="font-normal text-muted">(draft)</span>}
        </Button>
      ))}
      {refused && (
        <p role="status" className="col-span-2 text-muted text-xs">
          Not approved: it had only just appeared.
        </p>
      )}
    </div>
  );
}
