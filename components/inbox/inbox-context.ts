import { createContext, use } from "react";
import type { QueueCursor } from "./use-queue-cursor";

export const InboxContext = createContext<(QueueCursor & { search: string }) | null>(null);

export function useInbox(): QueueCursor & { search: string } {
  const inbox = use(InboxContext);
  if (!inbox) throw new Error("This must be inside the Inbox.");
  return inbox;
}
