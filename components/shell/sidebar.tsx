"use client";

import clsx from "clsx";
import { Menu, X } from "lucide-react";
import { usePathname, useRouter } from "next/navigation";
import { type ReactNode, useState } from "react";
import { CommandCenter } from "@/components/commands/command-center";
import { useCommands } from "@/components/commands/commands";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { NavLink } from "@/components/ui/nav-link";
import { Logo } from "./logo";

export type Place = {
  href: string;
  label: string;
  icon: ReactNode;
  alsoAt?: string;
  count?: number;
  warning?: string;
};

/** A column on a wide screen. On a narrow one it is a bar whose menu covers the page. */
export function Sidebar({ places, children }: { places: Place[]; children: ReactNode }): ReactNode {
  const router = useRouter();
  const path = usePathname();
  const [openAt, setOpenAt] = useState<string>();
  if (openAt && openAt !== path) setOpenAt(undefined);
  const open = openAt === path;
  useCommands(places.map(({ href, label }) => ({ label, group: "Go to", run: () => router.push(href) })));

  const link = ({ href, label, icon, alsoAt, count, warning }: Place): ReactNode => (
    <NavLink key={href} href={href} alsoAt={alsoAt}>
      {icon}
      <span className="flex-1 font-medium">{label}</span>
      {warning && <Badge tone="bad">{warning}</Badge>}
      {Boolean(count) && (
        <span className="rounded-full bg-accent px-1.5 font-medium text-white text-xs leading-4.5 tabular-nums">
          {count?.toLocaleString("en")}
          <span className="sr-only"> waiting</span>
        </span>
      )}
    </NavLink>
  );

  return (
    <nav
      aria-label="Main"
      data-open={open || undefined}
      className={clsx(
        "peer flex min-h-0 flex-col px-2 md:w-56 md:py-2 print:hidden",
        open && "max-md:flex-1",
      )}
    >
      <div className="flex h-12 shrink-0 items-center gap-1 pl-2">
        <Logo />
        <div className="ml-auto md:hidden">
          {!open && places.filter((place) => place.count !== undefined).map(link)}
        </div>
        <div className="ml-auto max-md:hidden">
          <CommandCenter />
        </div>
        <Button
          variant="ghost"
          size="icon"
          className="md:hidden"
          aria-label="Menu"
          aria-expanded={open}
          onClick={() => setOpenAt(open ? undefined : path)}
        >
          {open ? <X /> : <Menu />}
        </Button>
      </div>
      <div className={clsx("flex min-h-0 flex-1 flex-col gap-4 max-md:pb-2", !open && "max-md:hidden")}>
        <div className="space-y-px">{places.map(link)}</div>
        {children}
      </div>
    </nav>
  );
}
