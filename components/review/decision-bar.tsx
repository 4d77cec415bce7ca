import { Check, MessageSquare, Pencil, X } from "lucide-react";
import type { ReactNode } from "react";
import { type Command, useCommands } from "@/components/commands/commands";
import { Button } from "@/components/ui/button";
import { useHydrated } from "@/components/ui/use-hydrated";
import { EditButtons } from "./edit-buttons";
import { RejectForm } from "./reject-form";
import { RespondForm } from "./respond-form";
import type { Edit } from "./use-edit";
import type { Review } from "./use-review";
import { useSeen } from "./use-seen";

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
