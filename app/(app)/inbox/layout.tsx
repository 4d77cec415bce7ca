import type { ReactNode } from "react";
import { pageActor } from "@/app/_server/page-actor";
import { Inbox } from "@/components/inbox/inbox";
import { can } from "@/lib/domain/people";
import { listQueueFacets } from "@/lib/server/actions/queue";
import { decideMany, readMany } from "./actions";

export default async function InboxLayout({ children }: { children: ReactNode }): Promise<ReactNode> {
  const actor = await pageActor();
  return (
    <Inbox
      facets={await listQueueFacets(actor)}
      mayDecide={can(actor, "decide")}
      bulk={{ read: readMany, decide: decideMany }}
    >
      {children}
    </Inbox>
  );
}
