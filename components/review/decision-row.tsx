import { type ComponentProps, type MouseEvent, type ReactNode, useRef, useState } from "react";
import type { Guard } from "@/components/commands/use-intent";
import { Button } from "@/components/ui/button";
import type { Act, Refusal } from "@/lib/domain/intent";

type ButtonProps = Omit<ComponentProps<typeof Button>, "onClick" | "type"> & { onAct(act: Act): void };

/** A control that decides. It says how it was pressed, so that a guard can tell a choice from a slip. */
export function DecideButton({ onAct, ...button }: ButtonProps): ReactNode {
  const [appeared] = useState(() => performance.now());
  const underSince = useRef(appeared);
  return (
    <Button
      {...button}
      data-decides
      // A finger enters with every tap, so for it only the button's own arrival counts.
      onPointerEnter={({ pointerType }) => {
        underSince.current = pointerType === "mouse" ? performance.now() : appeared;
      }}
      onClick={({ detail: clicks }) =>
        onAct(clicks > 0 ? { by: "pointer", clicks, underSince: underSince.current } : { by: "choice" })
      }
    />
  );
}

function dropSecondClick(event: MouseEvent): void {
  if (event.detail > 1) event.stopPropagation();
}

/**
 * The place of `confirm` never holds anything else, so a control that decides does not appear under the pointer
 * that opened it. It is at the right, or on a narrow card, a row above.
 */
export function DecisionRow({ confirm, children }: { confirm?: ReactNode; children: ReactNode }): ReactNode {
  return (
    <div className="@container">
      <div className="flex @xl:flex-row-reverse flex-col gap-2">
        {confirm && <div className="grid @xl:w-56 shrink-0 @xl:justify-end">{confirm}</div>}
        <div
          className="flex flex-1 flex-wrap items-center gap-2 empty:hidden @max-xl:*:grow"
          onClickCapture={dropSecondClick}
        >
          {children}
        </div>
      </div>
    </div>
  );
}

const REFUSALS: Record<Refusal, string> = {
  unseen: "too soon after it appeared, or after another key.",
  changed: "it changed while you had it open.",
  draft: "send or discard your draft first.",
  typing: "that key was part of typing.",
  slip: "that may have been a double click. Press it again if you meant it.",
};

type RefusedProps = { guard: Guard; outcome: string };

/** Why the last attempt came to nothing. */
export function Refused({ guard: { refusal }, outcome }: RefusedProps): ReactNode {
  return (
    <p role="status" className="text-warn text-xs empty:hidden">
      {refusal && `${outcome}: ${REFUSALS[refusal]}`}
    </p>
  );
}
