import { type ReactNode, useDeferredValue, useEffect } from "react";
import { JsonDiff } from "@/components/content/json-diff";
import { SchemaForm } from "@/components/schema-form/schema-form";
import { Button } from "@/components/ui/button";
import { Notice } from "@/components/ui/notice";
import { Section } from "@/components/ui/section";
import { DecisionForm } from "./decision-form";
import { editOf, formId } from "./edit-state";
import type { Review } from "./use-review";

function focusFirstError(id: string): void {
  document.getElementById(id)?.querySelector<HTMLElement>("[aria-invalid=true]")?.focus();
}

export default function EditForm({ review }: { review: Review }): ReactNode {
  const { action, error, update } = review;
  const { form, revision, ready, changed } = editOf(review);
  const edited = useDeferredValue(form.value);

  const id = formId(review);
  useEffect(() => {
    if (error?.fields) focusFirstError(id);
  }, [error, id]);

  function submit(byKey: boolean): void {
    if (!ready) {
      focusFirstError(id);
    } else if (!changed && action.offered.includes("approve")) review.decide({ type: "approve" }, byKey);
    else review.decide({ type: "edit", args: form.value }, byKey);
  }

  return (
    <DecisionForm
      id={id}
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
              I have checked
            </Button>
          }
        >
          Someone else edited these arguments after you began. What is below would replace their version.
        </Notice>
      )}
      <SchemaForm
        schema={action.schema}
        form={form}
        errors={error?.fields ?? []}
        onChange={(next) => update({ edit: { form: next, revision } })}
      />
      <div className="pt-3">
        <Section title="Your changes">
          <JsonDiff before={action.currentArgs} after={edited} same="Nothing is changed yet." />
        </Section>
      </div>
    </DecisionForm>
  );
}
