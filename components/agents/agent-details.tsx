"use client";

import { useRouter } from "next/navigation";
import type { ReactNode } from "react";
import { LongText } from "@/components/content/long-text";
import { rereadAll, useLive } from "@/components/live/live-provider";
import { queries } from "@/components/live/queries";
import { Badge, type Tone } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { ErrorNotice, Notice } from "@/components/ui/notice";
import { useHydrated } from "@/components/ui/use-hydrated";
import { type Operation, useOperation } from "@/components/ui/use-operation";
import type { AgentDetail, McpServerView, McpState } from "@/lib/domain/agent";
import { AgentOutlineView } from "./agent-outline";
import { Part } from "./part";

type Target = { agent: string; server: string };
type Operations = { signIn: Operation<Target, { url: string }>; signOut: Operation<Target> };

const STATES: Record<McpState, { label: string; tone: Tone }> = {
  connecting: { label: "Connecting", tone: "accent" },
  connected: { label: "Connected", tone: "good" },
  needs_sign_in: { label: "Needs sign-in", tone: "warn" },
  down: { label: "Down, retrying", tone: "bad" },
};

type ControlProps = { target: Target; server: McpServerView; operations: Operations };

function SignInControls({ target, server, operations }: ControlProps): ReactNode {
  const router = useRouter();
  const hydrated = useHydrated();
  const signIn = useOperation(operations.signIn);
  const signOut = useOperation(operations.signOut);

  async function enter(): Promise<void> {
    const result = await signIn.run(target);
    if (result?.ok) window.location.assign(result.value.url);
  }

  async function leave(): Promise<void> {
    if ((await signOut.run(target))?.ok) router.replace(window.location.pathname);
    rereadAll();
  }

  return (
    <>
      {server.state === "needs_sign_in" ? (
        <Button variant="primary" size="small" disabled={!hydrated || signIn.busy} onClick={enter}>
          Sign in<span className="sr-only"> to {server.name}</span>
        </Button>
      ) : (
        server.signedIn && (
          <Button size="small" disabled={!hydrated || signOut.busy} onClick={leave}>
            Sign out<span className="sr-only"> of {server.name}</span>
          </Button>
        )
      )}
      <div className="w-full empty:hidden">
        <ErrorNotice error={signIn.error ?? signOut.error} />
      </div>
    </>
  );
}

/** `operations` is absent for a reader who may not sign in. */
type Props = { agent: string; servers: McpServerView[]; operations: Operations | undefined };

function ServerList({ agent, servers, operations }: Props): ReactNode {
  return (
    <Part title="MCP servers">
      <ul className="divide-y rounded-lg border">
        {servers.map((server) => (
          <li key={server.id} className="flex flex-wrap items-center gap-2 px-3 py-2">
            <p className="min-w-0 flex-1 wrap-anywhere">
              <span className="font-medium">{server.id}</span>{" "}
              <span className="text-muted">{server.address}</span>
            </p>
            <span role="status" className="flex">
              <Badge tone={STATES[server.state].tone}>{STATES[server.state].label}</Badge>
            </span>
            {operations && (
              <SignInControls target={{ agent, server: server.id }} server={server} operations={operations} />
            )}
            {server.problem && (
              <LongText text={server.problem} limit={600} className="w-full font-mono text-muted text-xs" />
            )}
          </li>
        ))}
      </ul>
    </Part>
  );
}

export function AgentDetails({
  first,
  operations,
}: { first: AgentDetail } & Pick<Props, "operations">): ReactNode {
  const agent = useLive(queries.agent(first.name), first);
  return (
    <>
      {agent.description && <p className="text-base">{agent.description}</p>}
      {agent.unavailable && (
        <Notice tone="warn">
          {agent.servers.some(({ state }) => state !== "connected")
            ? "This agent cannot run until its MCP servers are connected."
            : `This agent cannot run. ${agent.unavailable}`}
        </Notice>
      )}
      {agent.servers.length > 0 && (
        <ServerList agent={agent.name} servers={agent.servers} operations={operations} />
      )}
      {agent.outline && <AgentOutlineView outline={agent.outline} />}
    </>
  );
}
