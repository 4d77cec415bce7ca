import { Inbox } from "lucide-react";
import type { Metadata } from "next";
import type { ReactNode } from "react";
import { pageActor } from "@/app/_server/pages";
import { EmptyState } from "@/components/ui/page-frame";

export const metadata: Metadata = { title: "Inbox" };

export default async function InboxPage(): Promise<ReactNode> {
  await pageActor();
  return (
    <EmptyState icon={Inbox} title="No action is selected">
      Press ? to see the keyboard shortcuts.
    </EmptyState>
  );
}
