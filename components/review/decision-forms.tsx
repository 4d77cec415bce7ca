import { type KeyboardEvent, type ReactNode, useEffect, useRef, useState } from "react";
import { JsonText } from "@/components/content/value-view";
import { Button, SEND_KEYS } from "@/components/ui/button";
import { Field, Textarea } from "@/components/ui/controls";
import { Disclosure } from "@/components/ui/disclosure";
import { Notice } from "@/components/ui/notice";
import { useHydrated } from "@/components/ui/use-operation";
import { readJson } from "@/lib/domain/form/read-json";
import type { Review } from "./use-review";

type ReasonProps = { reason: string; canned: string[]; onChange(reason: string): void };

export function ReasonField({ reason, canned, onChange }: ReasonProps): ReactNode {
  return (
    <Field label="Reason (optional)" hint="The agent reads this.">
      {(control) => (
        <>
          <Textarea {...control} value={reason} onChange={({ target }) => onChange(target.value)} />
          <div className="flex flex-wrap gap-1.5 py-1 empty:hidden">
            {canned.map((text) => (
              <Button
                key={text}
                size="small"
                className="max-w-full font-normal aria-pressed:border-accent aria-pressed:bg-accent-soft"
                aria-pressed={reason === text}
                onClick={() => onChange(reason === text ? "" : text)}
              >
                <span className="truncate">{text}</span>
              </Button>
            ))}
          </div>
        </>
      )}
    </Field>
  );
}

export function RejectForm({ review }: { review: Review }): ReactNode {
  const { reason = "" } = review.draft;
  return (
    <DecisionForm
      label="Rejection"
      opened={review.opened}
      onSubmit={(byKey) => review.decide({ type: "reject", message: reason.trim() || undefined }, byKey)}
      onCancel={() => review.open(undefined)}
    >
      <ReasonField
        reason={reason}
        canned={review.action.rejectReasons}
        onChange={(text) => review.update({ reason: text })}
      />
      <div className="flex gap-2">
        <Button type="submit" variant="danger" aria-disabled={review.busy} shortcut={SEND_KEYS}>
          Reject
        </Button>
        <Button onClick={() => review.open(undefined)}>Back</Button>
      </div>
    </DecisionForm>
  );
}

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

type Props = {
  id?: string;
  label: string;
  /** The form takes the focus each time this changes from zero. */
  opened: number;
  onSubmit(byKey: boolean): void;
  onCancel?(): void;
  children: ReactNode;
};

/** Ctrl+Enter sends and Escape closes. Enter alone never sends, since it is also how a person ends a field. */
export function DecisionForm({ id, label, opened, onSubmit, onCancel, children }: Props): ReactNode {
  const form = useRef<HTMLFormElement>(null);
  useEffect(() => {
    if (opened > 0) form.current?.querySelector<HTMLElement>("input, textarea, select")?.focus();
  }, [opened]);

  function onKeyDown(event: KeyboardEvent): void {
    if (event.nativeEvent.isComposing) return;
    if (event.key === "Escape") onCancel?.();
    if (event.key !== "Enter") return;
    const sends = event.ctrlKey || event.metaKey;
    if (sends || event.target instanceof HTMLInputElement) event.preventDefault();
    if (sends && !event.repeat) onSubmit(true);
  }

  return (
    <form
      ref={form}
      id={id}
      aria-label={label}
      noValidate
      className="space-y-3"
      onKeyDown={onKeyDown}
      onSubmit={(event) => {
        event.preventDefault();
        onSubmit(false);
      }}
    >
      {children}
    </form>
  );
}
