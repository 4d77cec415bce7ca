import Link from "next/link";
import type { ReactNode } from "react";
import { VisibleText } from "@/components/content/visible-text";
import { Notice } from "@/components/ui/notice";
import type { ActionContext } from "@/lib/domain/review";

export function ForkWarning({ ran }: { ran: ActionContext["ranInRelative"] }): ReactNode {
  if (!ran) return null;
  const verb = { succeeded: "already ran", approved: "is about to run", running: "is running" }[
    ran.status as string
  ];
  return (
    <Notice tone="warn">
      {ran.sameArgs ? "This same call" : "This call, with other arguments,"} {verb ?? "may have run"} in{" "}
      {ran.inSource ? "the thread that this one was forked from" : "another fork of this conversation"}:{" "}
      <Link href={`/inbox/${ran.id}`} prefetch={false} className="underline">
        <VisibleText text={ran.summary} />
      </Link>
      . A fork undoes nothing, so approving would do it a second time.
    </Notice>
  );
}
