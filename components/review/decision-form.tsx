import { type KeyboardEvent, type ReactNode, useEffect, useRef } from "react";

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
