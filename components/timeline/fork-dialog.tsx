import { useRouter } from "next/navigation";
import { type FormEvent, type ReactNode, useState, useTransition } from "react";
import { Button } from "@/components/ui/button";
import { Field, Textarea } from "@/components/ui/controls";
import { Dialog } from "@/components/ui/dialog";
import { ErrorNotice } from "@/components/ui/notice";
import { type Operation, useOperation } from "@/components/ui/use-operation";
import type { StepView } from "@/lib/domain/step";

export type Fork = Operation<{ threadId: string; stepId: string; message?: string }, { id: string }>;

type Props = { threadId: string; step: StepView; fork: Fork; onClose(): void };

export function ForkDialog({ threadId, step, fork, onClose }: Props): ReactNode {
  const router = useRouter();
  const [message, setMessage] = useState("");
  const { run, busy, error } = useOperation(fork);
  const [opening, startOpening] = useTransition();

  async function submit(event: FormEvent): Promise<void> {
    event.preventDefault();
    const result = await run({ threadId, stepId: step.id, message: message.trim() ? message : undefined });
    if (result?.ok) startOpening(() => router.push(`/chat/${result.value.id}`));
  }

  return (
    <Dialog
      title="Fork from this step"
      description="A new thread goes on from just after it, and asks afresh for every approval. This thread stays as it is, and what its tools did is not undone."
      onClose={onClose}
    >
      <form className="space-y-3" onSubmit={submit}>
        {step.parentId === null && (
          <Field label="New message (optional)" hint="Leave it empty to run again from here.">
            {(control) => (
              <Textarea {...control} value={message} onChange={({ target }) => setMessage(target.value)} />
            )}
          </Field>
        )}
        <ErrorNotice error={error} />
        <div className="flex flex-row-reverse gap-2">
          <Button type="submit" variant="primary" disabled={busy || opening}>
            Create fork
          </Button>
          <Button onClick={onClose}>Cancel</Button>
        </div>
      </form>
    </Dialog>
  );
}
