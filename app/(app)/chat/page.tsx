import { Eye } from "lucide-react";
import type { Metadata } from "next";
import type { ReactNode } from "react";
import { pageActor } from "@/app/_server/pages";
import { NewChat } from "@/components/chat/new-chat";
import { EmptyState } from "@/components/ui/page-frame";
import { can } from "@/lib/domain/people";
import { listAgents } from "@/lib/server/agents/read-agents";
import { create } from "./actions";

export const metadata: Metadata = { title: "New chat" };

type Props = { searchParams: Promise<{ agent?: string }> };

export default async function NewChatPage({ searchParams }: Props): Promise<ReactNode> {
  const actor = await pageActor();
  const { agent } = await searchParams;
  if (can(actor, "chat")) return <NewChat agents={await listAgents(actor)} first={agent} create={create} />;
  return (
    <EmptyState icon={Eye} title="Your role only reads">
      You can open any thread from Threads. An admin can change your role.
    </EmptyState>
  );
}
