import type { Metadata } from "next";
import type { ReactNode } from "react";
import { orNotFound } from "@/app/_server/or-not-found";
import { pageActor } from "@/app/_server/page-actor";
import { ActionDetail } from "@/components/inbox/action-detail";
import { getActionContext } from "@/lib/server/actions/action-context";
import { getAction } from "@/lib/server/actions/read-actions";
import { decide, resolve } from "../../actions";

export const metadata: Metadata = { title: "Inbox" };

export default async function ActionPage({
  params,
}: {
  params: Promise<{ actionId: string }>;
}): Promise<ReactNode> {
  const actor = await pageActor();
  const { actionId } = await params;
  const [action, context] = await orNotFound(
    Promise.all([getAction(actor, { actionId }), getActionContext(actor, { actionId })]),
  );
  return (
    <ActionDetail
      key={action.id}
      action={action}
      context={context}
      operations={{ decide, resolve }}
      myId={actor.id}
    />
  );
}
