import Link from "next/link";
import type { ReactNode } from "react";
import { buttonClass } from "@/components/ui/button";

/** Leads to another page of a long list. */
export function PageLink({ href, children }: { href: string; children: ReactNode }): ReactNode {
  return (
    <p className="text-center">
      <Link href={href} prefetch={false} className={buttonClass({ size: "small" })}>
        {children}
      </Link>
    </p>
  );
}
