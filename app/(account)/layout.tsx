import type { ReactNode } from "react";
import { Logo } from "@/components/shell/logo";

export default function AccountLayout({ children }: { children: ReactNode }): ReactNode {
  return (
    <main className="mx-auto max-w-sm space-y-5 px-4 pt-[12dvh] pb-8">
      <Logo />
      <div className="space-y-4 rounded-xl border bg-surface p-6 shadow-control">{children}</div>
    </main>
  );
}
