import { ArrowUp, Square } from "lucide-react";
import type { KeyboardEvent, ReactNode } from "react";
import { Button } from "@/components/ui/button";
import { useHydrated } from "@/components/ui/use-hydrated";

type Props = {
  text: string;
  placeholder: string;
  busy: boolean;
  onChange(text: string): void;
  onSend(): void;
  /** Given while a run is going. The person can then write, but not send. */
  onStop?(): void;
};

// Safari ends a composition before the Enter that confirms it, and marks that key with this code.
const IME_KEY_CODE = 229;

export function Composer({ text, placeholder, busy, onChange, onSend, onStop }: Props): ReactNode {
  const hydrated = useHydrated();
  const canSend = text.trim() !== "" && !busy && !onStop;

  function onKeyDown(event: KeyboardEvent): void {
    if (event.key !== "Enter" || event.shiftKey) return;
    if (event.nativeEvent.isComposing || event.keyCode === IME_KEY_CODE) return;
    event.preventDefault();
    if (canSend) onSend();
  }

  return (
    <div className="flex items-end gap-2 rounded-xl border border-line-strong bg-raised p-2 shadow-control has-[textarea:focus]:border-accent">
      <textarea
        aria-label="Message"
        rows={1}
        placeholder={placeholder}
        disabled={!hydrated}
        readOnly={busy}
        value={text}
        onChange={({ target }) => onChange(target.value)}
        onKeyDown={onKeyDown}
        className="max-h-60 min-w-0 flex-1 resize-none self-center px-1.5 text-base outline-none field-sizing-content pointer-coarse:text-[16px]"
      />
      {onStop ? (
        <Button
          key="stop"
          size="icon"
          aria-label="Stop"
          title="Stop"
          onClick={(event) => event.detail < 2 && onStop()}
        >
          <Square className="fill-current" />
        </Button>
      ) : (
        <Button
          key="send"
          variant="primary"
          size="icon"
          aria-label="Send"
          disabled={!canSend}
          onClick={onSend}
        >
          <ArrowUp />
        </Button>
      )}
    </div>
  );
}
