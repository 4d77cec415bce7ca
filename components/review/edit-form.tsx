import { type ReactNode, useDeferredValue } from "react";
import { JsonDiff } from "@/components/content/json-diff";
import { SchemaForm } from "@/components/schema-form/schema-form";
import { Button } from "@/components/ui/button";
import { Notice } from "@/components/ui/notice";
import { Section } from "@/components/ui/section";
import { hasProblems, startForm } from "@/lib/domain/form/form-state";
import { jsonEqual } from "@/lib/domain/json";
import { DecisionForm } from "./decision-form";
import type { Review, ReviewDraft } from "./use-review";

function editOf({
  action,
  draft,
}: Review): NonNullable<ReviewDraft["edit"]> & { ready: boolean; changed: boolean } {
  const edit = draft.edit ?? { form: startForm(action.currentArgs), revision: action.revision };
  const ready = !hasProblems(edit.form) && edit.revision === action.revision;
  return { ...edit, ready, changed: !jsonEqual(edit.form.value, action.currentArgs) };
}

const formId = ({ action }: Review): string => `edit-${action.id}`;

export function EditForm({ review }: { review: Review }): ReactNode {
  const { action, error, update } = review;
  const { form, revision, ready, changed } = editOf(review);
  const edited = useDeferredValue(form.value);

  function submit(byKey: boolean): void {
    if (!ready) {
      document.getElementById(formId(review))?.querySelector<HTMLElement>("[aria-invalid=true]")?.focus();
    } else if (!changed && action.offered.includes("approve")) review.decide({ type: "approve" }, byKey);
    else review.decide({ type: "edit", args: form.value }, byKey);
  }

  return (
    <DecisionForm
      id={formId(review)}
      label="Arguments to approve"
      opened={review.opened}
      onSubmit={submit}
      onCancel={() => review.open(undefined)}
    >
      {revision !== action.revision && (
        <Notice
          tone="warn"
          role="alert"
          action={
            <Button size="small" onClick={() => update({ edit: { form, revision: action.revision } })}>
              Keep mine
            </Button>
          }
        >
          Someone else edited these arguments after you began. Your changes below would replace theirs.
        </Notice>
      )}
      <SchemaForm
        schema={action.schema}
        form={form}
        errors={error?.fields ?? []}
        onChange={(next) => update({ edit: { form: next, revision } })}
      />
      <Section title="Your changes">
        <JsonDiff before={action.currentArgs} after={edited} same="Nothing is changed yet." />
      </Section>
    </DecisionForm>
  );
}

export function EditButtons({ review }: { review: Review }): ReactNode {
  const { ready, changed } = editOf(review);
  return (
    <div className="flex flex-wrap gap-2">
      <Button
        type="submit"
        form={formId(review)}
        variant="primary"
        aria-disabled={!ready || review.busy}
        title="Ctrl/⌘+Enter"
      >
        {changed ? "Approve with changes" : "Approve unchanged"}
      </Button>
      <Button onClick={() => review.open(undefined)}>Back</Button>
      {review.draft.edit && (
        <Button variant="ghost" onClick={() => review.update({ edit: undefined })}>
          Undo my changes
        </Button>
      )}
    </div>
  );
}
