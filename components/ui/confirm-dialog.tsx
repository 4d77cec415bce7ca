import type { ReactNode } from "react";
import type { ErrorBody } from "@/lib/domain/errors";
import { Button } from "./button";
import { Dialog } from "./dialog";
import { ErrorNotice } from "./notice";

type Props = {
  title: string;
  consequence: string;
  verb: string;
  busy: boolean;
  error: ErrorBody | null;
  onConfirm(): void;
  onClose(): void;
};

/** Asks before a change that cannot be taken back. */
export function ConfirmDialog({
  title,
  consequence,
  verb,
  busy,
  error,
  onConfirm,
  onClose,
}: Props): ReactNode {
  return (
    <Dialog title={title} description={consequence} onClose={onClose}>
      <ErrorNotice error={error} />
      <div className="flex justify-end gap-2">
        <Button onClick={onClose}>Cancel</Button>
        <Button variant="danger" aria-disabled={busy} onClick={onConfirm}>
          {verb}
        </Button>
      </div>
    </Dialog>
  );
}
