import type { Metadata } from "next";
import Link from "next/link";
import type { ReactNode } from "react";
import { orNotFound } from "@/app/_server/or-not-found";
import { pageActor } from "@/app/_server/page-actor";
import { AgentOutlineView } from "@/components/agents/agent-outline";
import { ServerList } from "@/components/agents/server-list";
import { SignInNotice } from "@/components/agents/sign-in-notice";
import { buttonClass } from "@/components/ui/button";
import { Notice } from "@/components/ui/notice";
import { PageBody } from "@/components/ui/page-body";
import { PageHeader } from "@/components/ui/page-header";
import { can } from "@/lib/domain/people";
import { getAgent } from "@/lib/server/agents/read-agents";
import { signIn, signOut } from "../actions";

type Props = { params: Promise<{ agent: string }>; searchParams: Promise<{ signIn?: string }> };

const nameOf = async ({ params }: Props): Promise<string> => decodeURIComponent((await params).agent);

export async function generateMetadata(props: Props): Promise<Metadata> {
  return { title: `Agent: ${await nameOf(props)}` };
}

export default async function AgentPage(props: Props): Promise<ReactNode> {
  const actor = await pageActor();
  const agent = await orNotFound(getAgent(actor, { agent: await nameOf(props) }));
  return (
    <>
      <PageHeader title={agent.name}>
        <Link href="/agents" className={buttonClass({ variant: "ghost", size: "small" })}>
          All agents
        </Link>
        {can(actor, "chat") && (
          <Link
            href={`/chat?agent=${encodeURIComponent(agent.name)}`}
            className={buttonClass({ size: "small" })}
          >
            New chat
          </Link>
        )}
      </PageHeader>
      <PageBody label="Agent">
        <SignInNotice outcome={(await props.searchParams).signIn} />
        {agent.description && <p className="text-base">{agent.description}</p>}
        {agent.unavailable && (
          <Notice tone="warn">
            {agent.servers.some(({ state }) => state !== "connected")
              ? "This agent cannot run until its MCP servers are connected."
              : `This agent cannot run. ${agent.unavailable}`}
          </Notice>
        )}
        {agent.servers.length > 0 && (
          <ServerList
            agent={agent.name}
            servers={agent.servers}
            operations={can(actor, "manageServers") ? { signIn, signOut } : undefined}
          />
        )}
        {agent.outline && <AgentOutlineView outline={agent.outline} />}
      </PageBody>
    </>
  );
}
