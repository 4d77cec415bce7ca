"use client";

import { type ReactNode, useState } from "react";
import { Button } from "./button";
import { ConfirmDialog } from "./dialog";
import { useChange } from "./use-change";
import type { Operation } from "./use-operation";

type Props<Input> = {
  verb: string;
  subject: string;
  consequence: string;
  operation: Operation<Input>;
  input: Input;
};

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
        <ConfirmDialog
          title={`${verb} ${subject}?`}
          consequence={consequence}
          verb={verb}
          busy={disabled}
          error={error}
          onConfirm={async () => (await run(input))?.ok && close()}
          onClose={close}
        />
      )}
    </>
  );
}
