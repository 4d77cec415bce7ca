import { useQuery } from "@tanstack/react-query";
import { useRouter } from "next/navigation";
import { type FormEvent, type ReactNode, useState, useTransition } from "react";
import { queries } from "@/components/live/queries";
import { Button } from "@/components/ui/button";
import { Field, Input, Textarea } from "@/components/ui/controls";
import { Dialog } from "@/components/ui/dialog";
import { ErrorNotice } from "@/components/ui/notice";
import { Pending } from "@/components/ui/pending";
import { Section } from "@/components/ui/section";
import { useOperation } from "@/components/ui/use-operation";
import type { StepView } from "@/lib/domain/step";
import { EffectsList } from "./effects-list";
import { type Fork, type Way, waysToFork } from "./fork-ways";

/** With `only`, the dialog offers that one way. */
type Props = { threadId: string; step: StepView; only?: Way; fork: Fork; onClose(): void };

export default function ForkDialog({ threadId, step, only, fork, onClose }: Props): ReactNode {
  const router = useRouter();
  const options = waysToFork(step);
  const [way, setWay] = useState(only ?? options[0]?.way);
  const [texts, setTexts] = useState({ edit: step.text, message: "" });
  const [title, setTitle] = useState("");
  const reading = useQuery(queries.effects(threadId));
  const effects = reading.data;
  const { run, busy, error } = useOperation(fork);
  const [opening, startOpening] = useTransition();
  const field = way === "edit" || way === "message" ? way : undefined;

  async function submit(event: FormEvent): Promise<void> {
    event.preventDefault();
    const how = field ? { [field]: texts[field] } : { redo: way === "redo" };
    const result = await run({ threadId, stepId: step.id, title: title.trim() || undefined, ...how });
    if (result?.ok) startOpening(() => router.push(`/chat/${result.value.id}`));
  }

  return (
    <Dialog
      wide
      title={options.find((option) => option.way === only)?.label ?? "Fork from this step"}
      description="This makes a new thread, which asks afresh for every approval. The present one stays as it is."
      onClose={onClose}
    >
      <form className="space-y-4" onSubmit={submit}>
        {!only && (
          <fieldset className="grid gap-2 sm:grid-cols-2">
            <legend className="sr-only">How to go on</legend>
            {options.map((option) => (
              <label
                key={option.way}
                className="flex gap-2 rounded-lg border p-2.5 has-checked:border-accent has-checked:bg-accent-soft"
              >
                <input
                  type="radio"
                  name="way"
                  className="mt-1 size-3.5 shrink-0 accent-accent"
                  checked={way === option.way}
                  onChange={() => setWay(option.way)}
                />
                <span>
                  <span className="block font-medium">{option.label}</span>
                  <span className="text-muted text-xs">{option.hint}</span>
                </span>
              </label>
            ))}
          </fieldset>
        )}
        {field && (
          <Field label={field === "edit" ? "New text" : "New message"}>
            {(control) => (
              <Textarea
                {...control}
                required
                value={texts[field]}
                onChange={({ target }) => setTexts({ ...texts, [field]: target.value })}
              />
            )}
          </Field>
        )}
        <Section title="Already done, and not undone by a fork">
          {effects ? <EffectsList {...effects} /> : <Pending what="what has run" query={reading} />}
        </Section>
        {!only && (
          <Field label="Name (optional)">
            {(control) => (
              <Input
                {...control}
                maxLength={200}
                value={title}
                onChange={({ target }) => setTitle(target.value)}
              />
            )}
          </Field>
        )}
        <ErrorNotice error={error} />
        <div className="flex flex-row-reverse gap-2">
          <Button type="submit" variant="primary" disabled={!effects || busy || opening}>
            Create fork
          </Button>
          <Button onClick={onClose}>Cancel</Button>
        </div>
      </form>
    </Dialog>
  );
}
