"use client";

import { useRouter } from "next/navigation";
import { type ReactNode, useEffect } from "react";
import { LongText } from "@/components/content/long-text";
import { Badge, type Tone } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { ErrorNotice } from "@/components/ui/notice";
import { useHydrated } from "@/components/ui/use-hydrated";
import { type Operation, useOperation } from "@/components/ui/use-operation";
import type { McpServerView, McpState } from "@/lib/domain/agent";
import { Part } from "./part";

type Target = { agent: string; server: string };
type Operations = { signIn: Operation<Target, { url: string }>; signOut: Operation<Target> };

const STATES: Record<McpState, { label: string; tone: Tone }> = {
  connecting: { label: "Connecting", tone: "accent" },
  connected: { label: "Connected", tone: "good" },
  needs_sign_in: { label: "Needs sign-in", tone: "warn" },
  down: { label: "Down, retrying", tone: "bad" },
};

const LOOK_AGAIN_MS = 5000;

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
    router.refresh();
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

export function ServerList({ agent, servers, operations }: Props): ReactNode {
  const router = useRouter();
  const unsettled = servers.some(({ state }) => state === "connecting" || state === "down");
  useEffect(() => {
    if (!unsettled) return;
    const timer = setInterval(() => document.hidden || router.refresh(), LOOK_AGAIN_MS);
    return () => clearInterval(timer);
  }, [unsettled, router]);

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
