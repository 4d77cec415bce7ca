import type { Metadata } from "next";
import type { ReactNode } from "react";
import { orNotFound, pageActor } from "@/app/_server/pages";
import { ActionDetail } from "@/components/inbox/action-detail";
import { getCardView } from "@/lib/server/live/views";
import { decide, resolve } from "../../actions";

export const metadata: Metadata = { title: "Inbox" };

export default async function ActionPage({
  params,
}: {
  params: Promise<{ actionId: string }>;
}): Promise<ReactNode> {
  const actor = await pageActor();
  const { actionId } = await params;
  const card = await orNotFound(getCardView(actor, { actionId }));
  return <ActionDetail key={actionId} first={card} operations={{ decide, resolve }} />;
}
