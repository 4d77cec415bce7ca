import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";

type Props = { icon: LucideIcon; title: string; children?: ReactNode; action?: ReactNode };

export function EmptyState({ icon: Icon, title, children, action }: Props): ReactNode {
  return (
    <div className="flex flex-1 flex-col items-center justify-center gap-1 px-6 py-16 text-center [body>&]:min-h-dvh">
      <Icon aria-hidden strokeWidth={1.25} className="mb-2 size-8 text-faint" />
      <h2 className="font-medium text-base">{title}</h2>
      <p className="max-w-sm text-pretty text-muted">{children}</p>
      {action && <div className="mt-3">{action}</div>}
    </div>
  );
}
