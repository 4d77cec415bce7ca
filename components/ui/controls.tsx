import clsx from "clsx";
import { Search } from "lucide-react";
import { type ComponentProps, type ReactNode, useId } from "react";

// Phones zoom in on a control whose text is under 16 pixels.
const CONTROL =
  "min-w-0 rounded-md border border-line-strong bg-surface px-2.5 text-ink -outline-offset-1 aria-invalid:border-bad disabled:opacity-60 pointer-coarse:text-[16px]";

export function Input({ className, ...rest }: ComponentProps<"input">): ReactNode {
  return <input className={clsx(CONTROL, "h-8 w-full pointer-coarse:h-10", className)} {...rest} />;
}

export function SearchInput({ className, ...rest }: ComponentProps<"input">): ReactNode {
  return (
    <div className={clsx("relative min-w-0 flex-1", className)}>
      <Search
        aria-hidden
        className="pointer-events-none absolute top-1/2 left-2.5 size-3.5 -translate-y-1/2 text-muted"
      />
      <Input type="search" maxLength={200} className="pl-8" {...rest} />
    </div>
  );
}

export function Textarea({ className, ...rest }: ComponentProps<"textarea">): ReactNode {
  return (
    <textarea
      className={clsx(CONTROL, "block max-h-96 min-h-16 w-full py-1.5 field-sizing-content", className)}
      {...rest}
    />
  );
}

export function Select({ className, ...rest }: ComponentProps<"select">): ReactNode {
  return (
    <select
      className={clsx(CONTROL, "select-arrow h-8 truncate pr-7 pointer-coarse:h-10", className)}
      {...rest}
    />
  );
}

export type ControlProps = { id: string; "aria-describedby": string; "aria-invalid": boolean };

type FieldProps = {
  label: ReactNode;
  hint?: ReactNode;
  error?: string;
  /** Shown at the end of the label's line. */
  aside?: ReactNode;
  children: (control: ControlProps) => ReactNode;
};

export function Field({ label, hint, error, aside, children }: FieldProps): ReactNode {
  const id = useId();
  return (
    <div className="min-w-0 space-y-1">
      <div className="flex items-center justify-between gap-2">
        <label htmlFor={id} className="font-medium wrap-anywhere">
          {label}
        </label>
        {aside}
      </div>
      {children({ id, "aria-describedby": `${id}-notes`, "aria-invalid": Boolean(error) })}
      <div id={`${id}-notes`} className="text-xs wrap-anywhere empty:hidden">
        {error && (
          <p role="alert" className="text-bad">
            {error}
          </p>
        )}
        {hint && <p className="text-muted">{hint}</p>}
      </div>
    </div>
  );
}
