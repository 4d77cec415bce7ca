import {
  Bot,
  Brain,
  ChartColumn,
  Inbox,
  MessagesSquare,
  ScrollText,
  SquarePen,
  Users,
  Webhook,
} from "lucide-react";
import type { ReactNode } from "react";
import { Toaster } from "sonner";
import { ThreadLinks } from "@/components/chat/thread-links";
import { LiveProvider } from "@/components/live/live-provider";
import { AlertWatcher } from "@/components/notifications/alert-watcher";
import type { ThreadOperations } from "@/components/threads/open-thread-menu";
import type { Operation } from "@/components/ui/use-operation";
import { type Actor, can } from "@/lib/domain/people";
import type { ThreadView } from "@/lib/domain/thread";
import { Account } from "./account";
import { HealthBanner } from "./health-banner";
import { type Place, Sidebar } from "./sidebar";
import { TitleKeeper } from "./title-keeper";

type Props = {
  actor: Actor;
  waiting: number;
  failingWebhooks: number;
  recent: ThreadView[];
  threadOperations: ThreadOperations;
  workerAlive: boolean;
  signOut: Operation<void>;
  children: ReactNode;
};

function placesFor(actor: Actor, waiting: number, failingWebhooks: number): Place[] {
  return [
    { href: "/inbox", alsoAt: "/inbox/", label: "Inbox", icon: <Inbox />, count: waiting },
    can(actor, "chat") && { href: "/chat", label: "New chat", icon: <SquarePen /> },
    { href: "/threads", label: "Threads", icon: <MessagesSquare /> },
    { href: "/memory", label: "Memory", icon: <Brain /> },
    { href: "/agents", alsoAt: "/agents/", label: "Agents", icon: <Bot /> },
    can(actor, "readInsights") && { href: "/insights", label: "Insights", icon: <ChartColumn /> },
    can(actor, "readAudit") && {
      href: "/audit",
      alsoAt: "/receipts/",
      label: "Audit trail",
      icon: <ScrollText />,
    },
    can(actor, "readPeople") && { href: "/people", label: "People", icon: <Users /> },
    can(actor, "readWebhooks") && {
      href: "/webhooks",
      label: "Webhooks",
      icon: <Webhook />,
      warning: failingWebhooks > 0 ? "Failing" : undefined,
    },
  ].filter((place) => place !== false);
}

export function AppShell({
  actor,
  waiting,
  failingWebhooks,
  recent,
  threadOperations,
  workerAlive,
  signOut,
  children,
}: Props): ReactNode {
  return (
    <LiveProvider personId={actor.id}>
      <div className="flex h-dvh max-md:flex-col print:h-auto">
        <a
          href="#main"
          className="absolute -top-20 left-2 z-50 rounded-md bg-raised p-2 shadow-popup focus:top-2"
        >
          Skip to the content
        </a>
        <Sidebar places={placesFor(actor, waiting, failingWebhooks)}>
          <div className="relative flex-1 overflow-y-auto">
            {recent.length > 0 && <p className="px-2 pb-1 text-muted text-xs">Recent</p>}
            <ThreadLinks label="Recent threads" threads={recent} operations={threadOperations} />
          </div>
          <Account actor={actor} signOut={signOut} />
        </Sidebar>
        <main
          id="main"
          className="relative flex min-h-0 min-w-0 flex-1 flex-col overflow-hidden border-t bg-surface max-md:peer-data-open:hidden md:my-2 md:mr-2 md:rounded-xl md:border"
        >
          <HealthBanner workerAlive={workerAlive} />
          {children}
        </main>
      </div>
      <TitleKeeper />
      <AlertWatcher personId={actor.id} />
      {/* On the left, where it covers nothing of the next card. */}
      <Toaster
        position="bottom-left"
        offset={{ bottom: 72, left: 12 }}
        mobileOffset={{ bottom: 120 }}
        toastOptions={{
          unstyled: true,
          classNames: {
            toast:
              "flex w-full items-center gap-3 rounded-lg border bg-raised p-3 font-sans text-sm shadow-popup",
            content: "min-w-0 flex-1",
            title: "font-medium",
            description: "truncate text-muted!",
            actionButton: "link min-h-6",
          },
        }}
      />
    </LiveProvider>
  );
}
