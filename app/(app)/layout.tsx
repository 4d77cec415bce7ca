import type { Metadata } from "next";
import { cache, type ReactNode } from "react";
import { pageActor } from "@/app/_server/page-actor";
import { AppShell } from "@/components/shell/app-shell";
import { countWaiting } from "@/lib/server/actions/queue";
import { countFailingWebhooks } from "@/lib/server/notifications/webhooks";
import { listThreads } from "@/lib/server/threads/read-threads";
import { workerAlive } from "@/lib/server/workers/liveness";
import { leave } from "./actions";
import { remove, rename } from "./threads/actions";

const waitingCount = cache(async (): Promise<number> => countWaiting(await pageActor()));

export async function generateMetadata(): Promise<Metadata> {
  const count = await waitingCount();
  const prefix = count > 0 ? `(${count}) ` : "";
  return { title: { absolute: `${prefix}Countersign`, template: `${prefix}%s · Countersign` } };
}

export default async function AppLayout({ children }: { children: ReactNode }): Promise<ReactNode> {
  const actor = await pageActor();
  const [waiting, recent, alive, failing] = await Promise.all([
    waitingCount(),
    listThreads(actor, { limit: 15 }),
    workerAlive(),
    countFailingWebhooks(actor),
  ]);
  return (
    <AppShell
      actor={actor}
      waiting={waiting}
      failingWebhooks={failing}
      recent={recent.items}
      threadOperations={{ rename, remove }}
      workerAlive={alive}
      signOut={leave}
    >
      {children}
    </AppShell>
  );
}
