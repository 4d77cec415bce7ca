import Link from "next/link";
import { usePathname } from "next/navigation";
import type { ReactNode } from "react";

/** `alsoAt` is the start of other paths at which the link counts as the current one. */
type Props = { href: string; alsoAt?: string; children: ReactNode };

export function NavLink({ href, alsoAt, children }: Props): ReactNode {
  const path = usePathname();
  const current = path === href || (alsoAt !== undefined && path.startsWith(alsoAt));
  return (
    <Link
      href={href}
      prefetch={false}
      aria-current={current ? "page" : undefined}
      className="flex h-8 items-center gap-2 rounded-md px-2 -outline-offset-2 hover:bg-hover aria-[current]:bg-selected pointer-coarse:h-10 [&>svg]:size-4 [&>svg]:shrink-0 [&>svg]:text-muted"
    >
      {children}
    </Link>
  );
}
