"use client";

import { type ReactNode, useState } from "react";
import { Button } from "./button";
import { Dialog } from "./dialog";
import { ErrorNotice } from "./notice";
import { useChange } from "./use-change";
import type { Operation } from "./use-operation";

type Props<Input> = {
  verb: string;
  subject: string;
  consequence: string;
  operation: Operation<Input>;
  input: Input;
};

/** Asks before a change that cannot be taken back. */
export function ConfirmButton<Input>({
  verb,
  subject,
  consequence,
  operation,
  input,
}: Props<Input>): ReactNode {
  const { run, disabled, error, clearError } = useChange(operation);
  const [open, setOpen] = useState(false);
  function close(): void {
    setOpen(false);
    clearError();
  }
  return (
    <>
      <Button
        size="small"
        disabled={disabled}
        aria-label={`${verb} ${subject}`}
        onClick={() => setOpen(true)}
      >
        {verb}
      </Button>
      {open && (
        <Dialog title={`${verb} ${subject}?`} description={consequence} onClose={close}>
          <ErrorNotice error={error} />
          <div className="flex justify-end gap-2">
            <Button onClick={close}>Cancel</Button>
            <Button
              variant="danger"
              aria-disabled={disabled}
              onClick={async () => (await run(input))?.ok && close()}
            >
              {verb}
            </Button>
          </div>
        </Dialog>
      )}
    </>
  );
}
