import type { ReactNode } from "react";

export function Logo(): ReactNode {
  return (
    <span className="flex items-center gap-2 font-semibold text-base tracking-tight">
      <img src="/icon.svg" alt="" width={20} height={20} loading="eager" />
      Countersign
    </span>
  );
}
