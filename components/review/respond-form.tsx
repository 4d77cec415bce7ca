import { type ReactNode, useState } from "react";
import { JsonText } from "@/components/content/json-text";
import { Button, SEND_KEYS } from "@/components/ui/button";
import { Field, Textarea } from "@/components/ui/controls";
import { Disclosure } from "@/components/ui/disclosure";
import { Notice } from "@/components/ui/notice";
import { useHydrated } from "@/components/ui/use-hydrated";
import { readJson } from "@/lib/domain/form/read-json";
import { DecisionForm } from "./decision-form";
import type { Review } from "./use-review";

/** Answers a question, or answers in a gated tool's place. */
export function RespondForm({ review }: { review: Review }): ReactNode {
  const { action, draft, update } = review;
  const isQuestion = action.kind === "question";
  const answerSchema = isQuestion ? action.schema : null;
  const { response = "", responseIsJson = answerSchema !== null && answerSchema.type !== "string" } = draft;
  const [problem, setProblem] = useState<string>();
  const hydrated = useHydrated();

  function submit(byKey: boolean): void {
    const reading = responseIsJson ? readJson(response) : undefined;
    if (!response.trim()) setProblem("Write something first.");
    else if (!reading) review.decide({ type: "respond", message: response }, byKey);
    else if ("problem" in reading) setProblem(reading.problem);
    else review.decide({ type: "respond", value: reading.value }, byKey);
  }

  function change(next: Parameters<typeof update>[0]): void {
    setProblem(undefined);
    update(next);
  }

  const close = (): void => review.open(undefined);
  return (
    <DecisionForm
      label={isQuestion ? "Reply to the question" : "Reply in the tool's place"}
      opened={review.opened}
      onSubmit={submit}
      onCancel={isQuestion ? () => (document.activeElement as HTMLElement | null)?.blur() : close}
    >
      {!isQuestion && (
        <Notice tone="warn">
          The tool will not run, but the model will read your text as its successful result. To refuse the
          call, reject it.
        </Notice>
      )}
      <Field label={isQuestion ? "Your answer" : "Response"} error={problem}>
        {(control) => (
          <Textarea
            {...control}
            disabled={!hydrated}
            className={responseIsJson ? "font-mono" : undefined}
            value={response}
            onChange={({ target }) => change({ response: target.value })}
          />
        )}
      </Field>
      {answerSchema && (
        <Disclosure summary="The form that the answer must take">
          <JsonText value={answerSchema} />
        </Disclosure>
      )}
      <div className="flex items-center gap-2">
        <Button
          type="submit"
          variant="primary"
          disabled={!hydrated}
          aria-disabled={review.busy}
          shortcut={SEND_KEYS}
        >
          Respond
        </Button>
        {!isQuestion && <Button onClick={close}>Back</Button>}
        <label className="ml-auto flex min-h-8 items-center gap-1.5 text-muted text-xs">
          <input
            type="checkbox"
            className="accent-accent"
            checked={responseIsJson}
            onChange={({ target }) => change({ responseIsJson: target.checked })}
          />
          Send as JSON
        </label>
      </div>
    </DecisionForm>
  );
}
