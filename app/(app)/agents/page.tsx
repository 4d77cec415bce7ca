import type { Metadata } from "next";
import type { ReactNode } from "react";
import { pageActor } from "@/app/_server/pages";
import { AgentList } from "@/components/agents/agent-list";
import { SignInNotice } from "@/components/agents/sign-in-notice";
import { PageBody, PageHeader } from "@/components/ui/page-frame";
import { listAgentDetails } from "@/lib/server/agents/read-agents";

export const metadata: Metadata = { title: "Agents" };

type Props = { searchParams: Promise<{ signIn?: string }> };

export default async function AgentsPage({ searchParams }: Props): Promise<ReactNode> {
  const agents = await listAgentDetails(await pageActor());
  return (
    <>
      <PageHeader title="Agents" />
      <PageBody label="Agents">
        <SignInNotice outcome={(await searchParams).signIn} />
        <AgentList agents={agents} />
      </PageBody>
    </>
  );
}
