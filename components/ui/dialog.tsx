"use client";

import clsx from "clsx";
import { X } from "lucide-react";
import { Dialog as Primitive } from "radix-ui";
import { type KeyboardEvent, type ReactNode, useState } from "react";
import type { ErrorBody } from "@/lib/domain/errors";
import { Button } from "./button";
import { ErrorNotice } from "./notice";

type ConfirmDialogProps = {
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
}: ConfirmDialogProps): ReactNode {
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

type Props = {
  title: string;
  description?: string;
  wide?: boolean;
  onClose(): void;
  onKeyDown?(event: KeyboardEvent): void;
  children: ReactNode;
};

/** Open for as long as it is mounted. Focus returns to where it was. */
export function Dialog({ title, description, wide, onClose, onKeyDown, children }: Props): ReactNode {
  const [opener] = useState(() => document.activeElement);
  return (
    <Primitive.Root open onOpenChange={onClose}>
      <Primitive.Portal>
        <Primitive.Overlay className="fixed inset-0 z-40 bg-scrim" />
        <Primitive.Content
          {...(description ? {} : { "aria-describedby": undefined })}
          onKeyDown={onKeyDown}
          onCloseAutoFocus={() => {
            if (opener instanceof HTMLElement && document.activeElement === document.body) opener.focus();
          }}
          className={clsx(
            "fixed inset-x-3 top-[8dvh] z-50 mx-auto flex max-h-[84dvh] animate-appear flex-col gap-3 overflow-y-auto rounded-xl border bg-raised p-4 shadow-popup outline-none",
            wide ? "max-w-2xl" : "max-w-md",
          )}
        >
          <div className="pr-8">
            <Primitive.Title className="font-semibold text-base">{title}</Primitive.Title>
            {description && (
              <Primitive.Description className="text-muted">{description}</Primitive.Description>
            )}
          </div>
          {children}
          <Primitive.Close asChild>
            <Button variant="ghost" size="icon" aria-label="Close" className="absolute top-3 right-3">
              <X />
            </Button>
          </Primitive.Close>
        </Primitive.Content>
      </Primitive.Portal>
    </Primitive.Root>
  );
}
