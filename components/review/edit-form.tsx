import { type ReactNode, useDeferredValue, useEffect } from "react";
import { feed } from "@/components/commands/use-intent";
import { JsonDiff } from "@/components/content/json-diff";
import { SchemaForm } from "@/components/schema-form/schema-form";
import { Button } from "@/components/ui/button";
import { Notice } from "@/components/ui/notice";
import { Section } from "@/components/ui/page-frame";
import { DecisionForm } from "./decision-forms";
import { type Edit, focusFirstError } from "./use-edit";
import type { Review } from "./use-review";

export default function EditForm({ review, edit }: { review: Review; edit: Edit }): ReactNode {
  const { action, error, update } = review;
  const { formId: id, form, revision } = edit;
  const edited = useDeferredValue(form.value);

  useEffect(() => {
    if (error?.fields) focusFirstError(id);
  }, [error, id]);

  function acknowledge(): void {
    feed({ type: "press", on: action.id });
    update({ edit: { form, revision: action.revision } });
  }

  return (
    <DecisionForm id={id} label="Arguments to approve" opened={review.opened}>
      {revision !== action.revision && (
        <Notice
          tone="warn"
          role="alert"
          action={
            <Button size="small" onClick={acknowledge}>
              I have checked
            </Button>
          }
        >
          {action.decisions.some((one) => one.type === "edit" && one.revision === action.revision)
            ? "Someone else edited these arguments after you began. What is below would replace their version."
            : "These arguments changed after you began. What is below would replace them."}
        </Notice>
      )}
      {action.inputArgs && (
        <p className="text-muted">These are the arguments before the tool's schema changes them.</p>
      )}
      <SchemaForm
        schema={action.schema}
        form={form}
        errors={[...edit.unknown, ...(error?.fields ?? [])]}
        onChange={(next) => update({ edit: { form: next, revision } })}
      />
      <div className="pt-3">
        <Section title="Your changes">
          <JsonDiff call={action} before={edit.original} after={edited} same="Nothing is changed yet." />
        </Section>
      </div>
    </DecisionForm>
  );
}
