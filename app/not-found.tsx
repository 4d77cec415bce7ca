// Every page carries this one. An icon rendered on the server would make each load another page's script.
"use client";

import { SearchX } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import { buttonClass } from "@/components/ui/button";
import { EmptyState } from "@/components/ui/page-frame";

export default function NotFound(): ReactNode {
  const home = (
    <Link href="/" prefetch={false} className={buttonClass()}>
      Go to the start
    </Link>
  );
  return (
    <EmptyState icon={SearchX} title="Not found" action={home}>
      There is nothing at this address, or your role may not see it.
    </EmptyState>
  );
}
