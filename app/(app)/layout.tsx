import type { ReactNode } from "react";
import { pageActor } from "@/app/_server/pages";
import { LiveProvider } from "@/components/live/live-provider";
import { AppShell } from "@/components/shell/app-shell";
import { getQueueTop } from "@/lib/server/actions/queue";
import { getShellView } from "@/lib/server/live/views";
import { leave } from "./actions";
import { remove, rename } from "./threads/actions";

export default async function AppLayout({ children }: { children: ReactNode }): Promise<ReactNode> {
  const actor = await pageActor();
  const [shell, waiting] = await Promise.all([getShellView(actor), getQueueTop(actor, { limit: 0 })]);
  return (
    <LiveProvider personId={actor.id}>
      <AppShell first={{ shell, waiting }} threadOperations={{ rename, remove }} signOut={leave}>
        {children}
      </AppShell>
    </LiveProvider>
  );
}
